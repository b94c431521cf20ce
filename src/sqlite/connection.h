// libsqlite3's connection to an output file, with its failures as error values. It is for one
// thread at a time, and keeps no journal.
#pragma once

#include "sqlite/output_vfs.h"
#include "tables/row_writing.h"

struct connection {
    sqlite3 *db;
    struct output_vfs vfs;
};

// `connection` starts as all zeros. Call connection_close whatever the result, after finalizing
// all statements.
bool connection_open(struct connection *connection, struct output_file *output, unsigned page_size,
                     struct error *err);
// Leaves all zeros.
void connection_close(struct connection *connection);

// Reports a result code. Returns false.
bool connection_fail(const struct connection *connection, int result, struct error *err);

// Runs any number of statements.
bool connection_run(struct connection *connection, const char *sql, struct error *err);

// These take the format of sqlite3_mprintf, in which %w escapes an identifier and %Q quotes text.
bool connection_run_format(struct connection *connection, struct error *err, const char *format,
                           ...);
sqlite3_stmt *connection_prepare(struct connection *connection, struct error *err,
                                 const char *format, ...);

// The value as it is stored, and valid for as long. Text ends in a NUL.
struct cell cell_of(sqlite3_value *value);
