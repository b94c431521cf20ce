// Puts rows of integers in order for the bulk loader, where ids are dense and come nearly in order.
// It holds the rows of a fixed span of ids, which moves up with the highest. A row that comes after
// the span has passed its id is late, and must reach the table in another way.
#pragma once

#include "sqlite/btree/bulk_table.h"

// Set the first two fields, and leave the rest zero.
struct row_window {
    struct bulk_table *table; // whose rows so far have no positive id
    size_t column_count;

    int64_t *rows; // a ring, by id; a free place has id 0
    uint64_t first_id;
};

// *late is also set for an id that is taken, or not positive.
bool row_window_add(struct row_window *window, const int64_t *row, bool *late, struct error *err);

// Writes the rows that it holds.
bool row_window_finish(struct row_window *window, struct error *err);
void row_window_deinit(struct row_window *window);
