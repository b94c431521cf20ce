// The name that the output will get, and the rules on what may be lost to make room for it.
//
// Only a regular file that is an SQLite database is ever replaced. A symbolic link is neither
// followed nor replaced: root may be writing to a folder that others control. SQLite takes any
// NAME-journal, NAME-wal or NAME-shm for part of NAME, and would replay a stale one into the new
// database, so these sidecars go when the name is taken.
#pragma once

#include "base/error.h"
#include "base/pending_file.h"

#include <limits.h>

struct destination {
    char path[PATH_MAX]; // as the user gave it, for messages
    const char *name;    // its last part
    int folder;          // held open, so that a change of working directory does no harm
    bool replace;
};

// Opens the folder and checks the name. Call destination_deinit whatever the result.
bool destination_init(struct destination *destination, const char *path, bool replace,
                      struct error *err);
void destination_deinit(struct destination *destination);

// Whether the name may be taken now. *occupied: by replacing a database.
bool destination_check(const struct destination *destination, bool *occupied, struct error *err);

// Reports an errno value, of which EEXIST means that the name has been taken. Returns false.
bool destination_fail(const struct destination *destination, int code, struct error *err);

// An old database needs its sidecars for as long as its replacement can fail. So they are only
// moved aside, and afterwards either restored or removed.
enum {
    SIDECAR_COUNT = 3
};
struct moved_sidecars {
    struct hidden_name names[SIDECAR_COUNT];
};
// `moved` starts as all zeros. Returns 0 or an errno value.
int sidecars_move_aside(const struct destination *destination, struct moved_sidecars *moved);
void sidecars_restore(const struct destination *destination, const struct moved_sidecars *moved);
void sidecars_remove(const struct destination *destination, const struct moved_sidecars *moved);
