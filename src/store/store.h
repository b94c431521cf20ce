// A cpexport database, open for reading. The file may be a stranger's, so nothing in its schema
// runs: its views are switched off, and the reports read its tables only.
#pragma once

#include "base/error.h"

#include <sqlite3.h>

struct store {
    sqlite3 *db;
    const char *path; // borrowed
    int64_t format;   // its version
};

// Says what the file is instead, if it is no cpexport database of a format that we know. Needs a
// close even after a failure.
bool store_open(struct store *store, const char *path, struct error *err);
void store_close(struct store *store);

// Checks that call_paths is one tree, which takes a scan of it.
bool store_check_tree(const struct store *store, struct error *err);

// Whether it has roll-ups but no samples, as one that cpfleet pulled has. There, the time that
// threads waited is an event of this name.
#define OFF_CPU_EVENT "off-cpu"
bool store_has_only_sums(const struct store *store, bool *is_so, struct error *err);

// A number above all ids of a table whose ids are dense, for sizing an array.
bool store_id_bound(const struct store *store, const char *table, size_t *bound, struct error *err);

// Always false.
bool store_fail_damaged(const struct store *store, const char *cause, struct error *err);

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
// but the last, such as an ATTACH, are run at once.
struct rows rows_start(const struct store *store, const char *sql, struct error *err);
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
