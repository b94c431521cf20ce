// A cpexport database of any released format, open for reading. Every query that starts with SELECT
// or WITH sees today's tables, as in formats.h, and `symbol_facts`.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sqlite3.h>

struct store {
    sqlite3 *db;
    const char *path; // borrowed; for messages
    // The answers of contents.h that cost nothing.
    struct store_has {
        bool samples, times, threads, waits, spans, pids;
        bool waits_as_samples; // by perf record --off-cpu
    } has;

    // Where a user's SQL may be part of any query: its name, and what words a failure anew.
    const char *user_sql;
    void (*blame)(const struct store *store, const char *what, struct error *err);

    // Only for this folder.
    int64_t format;
    char *tables; // that go before each query
};

// Says what the file is instead, if it is no cpexport database of a format that we know. The file
// may be a stranger's, so nothing in its schema runs: its views are switched off. Needs a close
// even after a failure.
bool store_open(struct store *store, const char *path, struct error *err);
void store_close(struct store *store);

// The same for the main database of another's connection, in which nothing is set or created.
// Needs a release even after a failure.
bool store_borrow(struct store *store, sqlite3 *db, const char *name, struct error *err);
void store_release(struct store *store);

// Appends the query as it is run, and as any SQLite can run it.
void store_append_query(const struct store *store, const char *query, struct text *sql);

// Always false. The second words the connection's last error.
bool store_fail_damaged(const struct store *store, const char *cause, struct error *err);
bool store_fail_in_sqlite(const struct store *store, struct error *err);

// Reads a query's result. A failure ends the loop and is reported by the finish:
//
//     struct rows rows = rows_start(store, sql, err);
//     while (rows_next(&rows))
//         use(rows_text(&rows, 0));
//     return rows_finish(&rows);
struct rows {
    const struct store *store;
    sqlite3_stmt *statement;
    struct error *err;
    size_t count; // read so far
    bool failed;  // `err` is filled; the loop's body may set both too
};

// NULL `sql` stands for a query that could not be put together for lack of memory. All statements
// but the last are run at once.
struct rows rows_start(const struct store *store, const char *sql, struct error *err);
// The same for a format of sqlite3_mprintf.
struct rows rows_format(const struct store *store, struct error *err, const char *format, ...);
bool rows_next(struct rows *rows);
bool rows_finish(struct rows *rows);

// Empty for NULL, and valid until the next row.
const char *rows_text(const struct rows *rows, int column);

static inline int64_t rows_integer(const struct rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

// The position of a column that the query is known to have.
int rows_column(const struct rows *rows, const char *name);

// Runs statements that give no rows.
bool store_execute(const struct store *store, const char *sql, struct error *err);

// The first value of a query's first row; 0 if there is none.
bool store_number(const struct store *store, const char *sql, int64_t *number, struct error *err);

// NULL for SQL's NULL.
static inline const char *rows_optional_text(const struct rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}
