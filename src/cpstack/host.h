// The connection on which the functions run, and what they keep for it. They are about its `main`
// database. No statement stays prepared, since that would keep the connection from closing.
#pragma once

#include "cpstack/question.h"

// A code that SQLite does not use itself: the message is that of a store, and names its file.
#define FAILED_IN_STORE SQLITE_FORMAT

// What differs once the database may have changed.
struct version {
    const sqlite3_file *file;
    unsigned commits;
    int64_t own_changes; // those not yet committed count too
};

struct host {
    size_t references; // one for each function
    sqlite3 *db;
    const struct store *store; // NULL if the connection is another's
    struct snapshot *snapshot; // or NULL
    struct version version;    // of that
    bool is_reading;
    struct question_cache questions;
    struct text scratch;
    struct chain chain;
    struct error err; // of the call at hand
};

void host_release(void *released);

// The database as it is now; NULL on failure. It lasts until the next call, unless it is kept.
struct snapshot *host_snapshot(struct host *host);
// The same, with its files and lines.
struct snapshot *host_snapshot_with_places(struct host *host);

// Reads an argument that is not NULL. A number that came as text, or as a float from pandas,
// serves.
bool host_read_integer(struct host *host, sqlite3_value *value, const char *what, int64_t *integer);
bool host_read_path(struct host *host, const struct snapshot *snapshot, sqlite3_value *value,
                    uint32_t *path);

// SQLite's code for `host->err`, and the message, to be freed with sqlite3_free.
int host_failure(const struct host *host, const char *function, char **message);
// Makes that the result of a call.
void host_fail(const struct host *host, const char *function, sqlite3_context *call);
