// The two ways in which the core hands rows to its sink: one mixed row, or batches of integers.
// Either refuses a row that has not exactly one value for each of its table's columns.
#pragma once

#include "base/workers.h"
#include "tables/row_sink.h"

#include <string.h>

static inline struct cell integer_cell(int64_t value)
{
    return (struct cell){.type = CELL_INTEGER, .integer = value};
}

static inline struct cell optional_integer_cell(bool present, int64_t value)
{
    return (struct cell){.type = present ? CELL_INTEGER : CELL_NULL, .integer = value};
}

// NULL gives SQL's NULL.
static inline struct cell string_cell(const char *string)
{
    if (!string)
        return (struct cell){.type = CELL_NULL};
    return (struct cell){.type = CELL_TEXT, .bytes = string, .length = strlen(string)};
}

// For a number of which 0 means that it is not known.
static inline struct cell nonzero_cell(int64_t value)
{
    return optional_integer_cell(value, value);
}

// All text passes through here, and is made valid UTF-8 on the way.
bool write_cells(struct row_sink *sink, enum table table, struct cell *cells, size_t count,
                 struct error *err);

#define WRITE_ROW(sink, table, err, ...)                   \
    write_cells(sink, table, (struct cell[]){__VA_ARGS__}, \
                COUNT_OF(((struct cell[]){__VA_ARGS__})), err)

// A row with a field for each column of its table. A field that is not set is NULL.
#define ROW_OF(table) union row_of_##table
#define DECLARE_ROW(table, count, ...) \
    union row_of_##table {             \
        struct {                       \
            struct cell __VA_ARGS__;   \
        };                             \
        struct cell cells[count];      \
    };
TABLE_ROWS(DECLARE_ROW)

// As in WRITE_NAMED(sink, TABLE_MACHINES, err, .id = integer_cell(1)).
#define WRITE_NAMED(sink, table, err, ...)                       \
    write_cells(sink, table, (ROW_OF(table)){__VA_ARGS__}.cells, \
                sizeof(ROW_OF(table)) / sizeof(struct cell), err)

// Collects a table's rows in one buffer while a task writes the other. Set the first three fields,
// and leave the rest zero; with NULL `workers` the adding thread writes, from a smaller buffer.
struct row_batch {
    struct row_sink *sink;
    struct workers *workers;
    enum table table;
    // Optional, for a table with text or NULLs, which is then written a row at a time. It runs in
    // the task, and changes those cells of a row whose integers stand for something else. Text
    // must be valid UTF-8.
    void (*spell_out)(struct cell *cells);

    size_t column_count; // 0 before the first row
    int64_t *filling, *writing;
    size_t filled, capacity, written; // in values
    struct task task;
    struct error error; // the task's
};

// Checks that the table has `column_count` columns, and makes room for a row of them.
bool row_batch_make_room(struct row_batch *batch, size_t column_count, struct error *err);

static inline bool row_batch_add(struct row_batch *batch, const int64_t *values, size_t count,
                                 struct error *err)
{
    if (UNLIKELY(batch->filled == batch->capacity || count != batch->column_count) &&
        !row_batch_make_room(batch, count, err))
        return false;
    int64_t *row = batch->filling + batch->filled;
    batch->filled += count;
    // Unrolled, each value goes straight to its place. A copy would stall on the narrow stores.
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++)
        row[i] = values[i];
    return true;
}

#define ADD_ROW(batch, err, ...) \
    row_batch_add(batch, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})), err)

// Writes what is left.
bool row_batch_flush(struct row_batch *batch, struct error *err);
// Also ends the table.
bool row_batch_finish(struct row_batch *batch, struct error *err);
void row_batch_deinit(struct row_batch *batch);
