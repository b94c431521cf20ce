// Lets a query read what cpquery holds in memory as a table, with no copy. Such a table has no
// index: a query should scan it once, or materialise it.
#pragma once

#include "store/store.h"

struct memory_table {
    const char *name;    // in the schema `temp`
    const char *columns; // with commas between them
    void *source;
    // A scan asks for row 0, then 1 and so on, and reads the cells of each row before the next.
    bool (*has_row)(void *source, size_t row);
    void (*give_cell)(void *source, size_t row, int column, sqlite3_context *result);
};

// `table` must stay in place for as long as queries read it.
bool memory_table_create(const struct store *store, struct memory_table *table, struct error *err);
