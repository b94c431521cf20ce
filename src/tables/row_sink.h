// Where the export core sends its rows. sql/schema/ has each table's columns; a row gives them all,
// in that order, starting with `id`.
//
// Ids ascend within a table, but for integer rows of `calls`. Calls for different tables may come
// from different threads at once; those for one table never overlap.
#pragma once

#include "base/error.h"
#include "tables/tables.h"

enum cell_type {
    CELL_NULL,
    CELL_INTEGER,
    CELL_TEXT, // valid UTF-8
    CELL_BLOB,
};

struct cell {
    enum cell_type type;
    int64_t integer;
    const char *bytes; // borrowed for the call
    size_t length;
};

struct row_sink {
    bool (*write_row)(struct row_sink *sink, enum table table, const struct cell *cells,
                      size_t column_count, struct error *err);

    // The fast path: many rows of integers only, one after another.
    bool (*write_integer_rows)(struct row_sink *sink, enum table table, const int64_t *values,
                               size_t column_count, size_t row_count, struct error *err);

    // No more rows follow. Optional: it lets the sink finish the table, and build its indexes, on
    // the calling thread.
    bool (*end_table)(struct row_sink *sink, enum table table, struct error *err);
};
