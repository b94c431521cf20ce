// The recorded program is our child, and perf attaches to it. As perf's child, it would be killed
// in the middle of its own response to Ctrl-C, its exit status would be mixed up with perf's, and
// stopping it would end the recording.
#pragma once

#include "base/error.h"

#include <signal.h>
#include <sys/types.h>

// Starts `command` with `mask` and with `settings` added to its environment, and leaves it stopped
// before its first instruction. SIGCONT lets it go. The caller must have only one thread.
bool program_start_held(char *const *command, char *const *settings, const sigset_t *mask,
                        pid_t *pid, struct error *err);
// For one that has not been let go.
void program_discard(pid_t pid);

bool program_ignores(pid_t pid, int signal_number);
