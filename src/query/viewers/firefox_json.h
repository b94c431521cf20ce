// What the parts of a Firefox profile are written with. A table is an object with a `length`, and
// an array for each column. The stream remembers that memory ran out.
#pragma once

#include "query/group/key_values.h"
#include "query/viewers/gzip_stream.h"

struct firefox_file {
    struct gzip_stream stream;
    struct tuple_table strings; // their addresses, so they must last until the end
    struct text scratch;
};

// Appends a JSON string, mending any bytes that are not UTF-8. NULL is an empty one.
void firefox_text(struct firefox_file *file, const char *text);
// Finds or adds a tuple, and counts from 0.
uint32_t firefox_index(struct firefox_file *file, struct tuple_table *table, const uint64_t *tuple);
// The index of a pooled string in the shared table.
uint32_t firefox_string(struct firefox_file *file, const char *pooled);
void firefox_number(struct firefox_file *file, int64_t number);
// The number, or null if it is negative.
void firefox_optional(struct firefox_file *file, int64_t number);

static inline void firefox_put(struct firefox_file *file, const char *json)
{
    text_append_string(&file->stream.pending, json);
}

// Starts the member `name`, or the first one of an object if `after` is "{".
void firefox_begin_table(struct firefox_file *file, const char *after, const char *name,
                         size_t length);
// Writes what precedes a column's cell, or its end; true if there is such a cell.
bool firefox_next_cell(struct firefox_file *file, const char *name, size_t row, size_t length);
void firefox_constant_column(struct firefox_file *file, const char *name, size_t length,
                             const char *json);

// The statement that follows writes the cell of each `row`.
#define firefox_column(file, name, length) \
    for (size_t row = 0; firefox_next_cell(file, name, row, length); row++)
