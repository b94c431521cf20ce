// Rows that libsqlite3 inserts, with ids in any order. The bulk loader has the file while rows
// arrive, so they wait in a temporary twin of the table, which spills to disk when it outgrows
// its cache, and are copied afterwards.
#pragma once

#include "sqlite/connection.h"
#include "tables/row_sink.h"

struct staged_table {
    const char *name;
    sqlite3_stmt *insert; // NULL, and there is no twin, until the first row
};

bool staged_table_write_row(struct staged_table *table, struct connection *connection,
                            const struct cell *cells, size_t column_count, struct error *err);
bool staged_table_write_integer_rows(struct staged_table *table, struct connection *connection,
                                     const int64_t *values, size_t column_count, size_t row_count,
                                     struct error *err);

// Adds the rows to the real table.
bool staged_table_copy(struct staged_table *table, struct connection *connection,
                       struct error *err);

void staged_table_deinit(struct staged_table *table);
