// A cpexport database, open for reading. The file may be a stranger's, so nothing in its schema
// runs: its views are switched off, and the reports read its tables only.
#pragma once

#include "base/error.h"

#include <sqlite3.h>

struct connection {
    sqlite3 *handle;
    const char *path; // borrowed
};

// Says what the file is instead, if it is no cpexport database of a format that we know. Needs a
// close even after a failure.
bool connection_open(struct connection *connection, const char *path, struct error *err);
void connection_close(struct connection *connection);

// Always false.
bool connection_fail_damaged(const struct connection *connection, const char *cause,
                             struct error *err);

// Reads a query's result. A failure ends the loop and is reported by the finish:
//
//     struct rows rows = rows_start(connection, sql, err);
//     while (rows_next(&rows))
//         use(rows_text(&rows, 0));
//     return rows_finish(&rows);
struct rows {
    const struct connection *connection;
    sqlite3_stmt *statement;
    struct error *err;
    bool failed; // `err` is filled; the loop's body may set both too
};

// `sql` is one statement. NULL stands for one that could not be put together for lack of memory.
struct rows rows_start(const struct connection *connection, const char *sql, struct error *err);
bool rows_next(struct rows *rows);
bool rows_finish(struct rows *rows);

// Empty for NULL, and valid until the next row.
const char *rows_text(const struct rows *rows, int column);

static inline int64_t rows_integer(const struct rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

// The first value of a query's first row; 0 if there is none.
bool connection_number(const struct connection *connection, const char *sql, int64_t *number,
                       struct error *err);
