// Puts rows of integers in order for the bulk loader, where ids are dense and come nearly in order.
// It holds the rows of a fixed span of ids, which moves up with the highest. A row that comes after
// the span has passed its id is late: it waits in a temporary table, for libsqlite3 to insert it.
#pragma once

#include "sqlite/btree/bulk_table.h"

// Set the first three fields, and leave the rest zero.
struct row_window {
    struct bulk_table *table; // whose rows so far have no positive id
    const struct table_description *shape;
    struct connection *connection;

    int64_t *rows; // a ring, by id; a free place has id 0
    uint64_t first_id;
    sqlite3_stmt *keep_late; // NULL until a row is late
};

bool row_window_add(struct row_window *window, const int64_t *rows, size_t count,
                    struct error *err);
// Writes the rows that it holds. The late ones follow once the bulk loader has left the file.
bool row_window_finish(struct row_window *window, struct error *err);
bool row_window_insert_late(struct row_window *window, struct error *err);
void row_window_deinit(struct row_window *window);
