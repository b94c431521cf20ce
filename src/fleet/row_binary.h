// ClickHouse's RowBinary: values one after another, little-endian, with no mark between rows or
// after the last. A string and an array start with their length in LEB128.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"
#include "fleet/content_key.h"
#include "tables/row_writing.h"

void put_unsigned(struct text *rows, uint64_t value, size_t size);
void put_length(struct text *rows, uint64_t length);
// NULL is stored as the empty string.
void put_string(struct text *rows, const char *string);
void put_nullable(struct text *rows, bool is_present, int64_t value);

static inline void put_key(struct text *rows, struct content_key key)
{
    text_append(rows, &key, sizeof key);
}

// One whole row of a reply. Numbers are read from its cursor.
struct reply_row {
    struct cursor bytes;
    struct text *strings;
};

// Valid until the next row.
const char *take_string(struct reply_row *row);
struct cell take_nullable(struct reply_row *row);
// Steps over an array of tuples, and gives a row that starts at the first.
struct reply_row take_tuples(struct reply_row *row, const char *layout, uint64_t *count);

static inline struct content_key take_key(struct reply_row *row)
{
    struct content_key key;
    cursor_copy(&row->bytes, &key, sizeof key);
    return key;
}

typedef bool row_visitor(void *context, struct reply_row *row, struct error *err);

// Cuts a reply into rows as it arrives. Set the first three fields, and leave the rest zero.
struct row_reader {
    // A character for each column: 1, 2, 4 or 8 for a number of so many bytes, n for a nullable
    // one of 8, s for a string, k for a key, K for an array of keys, and [...] for one of tuples.
    const char *layout;
    row_visitor *visit;
    void *context;

    struct text pending; // the start of a row
    struct text strings;
};

#define ROW_READER(columns, visitor, argument) \
    ((struct row_reader){.layout = (columns), .visit = (visitor), .context = (argument)})

bool row_reader_feed(struct row_reader *reader, const void *bytes, size_t size, struct error *err);
void row_reader_deinit(struct row_reader *reader);
