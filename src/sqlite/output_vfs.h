// Lets libsqlite3 work on an output file, which has no name by which it could be opened, and keeps
// its temporary files beside that one. Nobody else can reach these files, and a failed export is
// thrown away, so nothing is locked or synced.
#pragma once

#include "sqlite/output_file.h"

#include <sqlite3.h>

struct output_vfs {
    sqlite3_vfs base; // its name is for sqlite3_open_v2
    const struct output_file *output;
    int failure; // the errno value of the first operation that failed
    char name[32];
};

// Returns an SQLite result code. The VFS must not move while it is registered.
int output_vfs_register(struct output_vfs *vfs, const struct output_file *output);
// Also takes one that is all zeros.
void output_vfs_unregister(struct output_vfs *vfs);
