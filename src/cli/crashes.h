// A failing machine can end an export where the library cannot return an error: a mapped file that
// shrinks raises SIGBUS, one that is overwritten can lead libelf astray, the stack may find no
// room, and libdw does not check every allocation. These end with their cause and status 1 instead.
// Any other crash stays a crash.
#pragma once

// Call both on the main thread, while it is the only one. `database` is for messages.
void crash_watch_start(const char *database);
void crash_watch_stop(void);
