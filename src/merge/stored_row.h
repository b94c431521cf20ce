// An input's row as the cells of today's table, matched by the columns' names.
#pragma once

#include "merge/input.h"

// Leaves the cells alone that the query has no column for. Text ends in a NUL, and is valid until
// the next row.
static inline void read_stored_row(const struct rows *rows, enum table table, struct cell *cells)
{
    for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
        const char *name = sqlite3_column_name(rows->statement, i);
        int column = name ? table_find_column(table, name) : -1;
        if (column >= 0)
            cells[column] = cell_of(sqlite3_column_value(rows->statement, i));
    }
}
