// Where the export core sends its rows. sql/schema/ has each table's columns; a row gives them all,
// in that order, starting with `id`.
//
// Ids ascend within a table, except in `calls`. Calls for different tables may come from different
// threads at once; those for one table never overlap.
#pragma once

#include "base/error.h"

enum table {
    TABLE_SELECTED_EVENTS,
    TABLE_MACHINES,
    TABLE_THREADS,
    TABLE_COMMS,
    TABLE_COMM_THREADS,
    TABLE_DSOS,
    TABLE_SYMBOLS,
    TABLE_SAMPLES,
    TABLE_CALL_PATHS,
    TABLE_CALLS,
    TABLE_CONTEXT_SWITCHES,
    TABLE_RECORDINGS,
    TABLE_EVENT_INFO,
    TABLE_DIAGNOSTICS,
    TABLE_MACHINE_INFO,
    TABLE_DSO_INFO,
    TABLE_SYMBOL_KINDS,
    TABLE_SYMBOL_INFO,
    TABLE_CALL_PATH_INFO,
    TABLE_CALL_PATH_LINES,
    TABLE_CALL_PATH_TOTALS,
    TABLE_FUNCTION_TOTALS,
    TABLE_EDGE_TOTALS,
    TABLE_SAMPLE_FIELDS,
    TABLE_BRANCH_ENTRIES,
    TABLE_COUNT,
};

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
