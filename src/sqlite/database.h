// The output database: a row sink whose file appears whole or not at all.
#pragma once

#include "tables/row_sink.h"

#include <stdatomic.h>
#include <sys/types.h>

struct database;

struct database_options {
    const char *path;
    bool replace; // an SQLite database at `path` may be replaced
    bool appends; // to that database: it is locked until the end, so that appends take turns
    bool sync;    // the file is the only copy of its rows
    mode_t mode;  // the most that the file may allow, before the umask
    gid_t group;  // the group to which `mode` refers
    const atomic_bool *cancelled; // may be NULL
};

// Whether `path` may be written, so that a refusal comes before any input is consumed.
bool database_check_path(const char *path, bool replace, struct error *err);

// Creates a file that has no visible name yet. It gets the schema, with perf's rows 0, at first
// use.
struct database *database_create(const struct database_options *options, struct error *err);

struct row_sink *database_sink(struct database *database);

// Ends all tables, and gives the file its name.
bool database_commit(struct database *database, struct error *err);

// Ends all tables, and lends the connection, to read or add to them. A commit may follow.
struct sqlite3 *database_read_back(struct database *database, struct error *err);

// Without a commit, nothing is left on disk.
void database_destroy(struct database *database);
