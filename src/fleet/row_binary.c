#include "fleet/row_binary.h"

#include <endian.h>

void put_unsigned(struct text *rows, uint64_t value, size_t size)
{
    uint64_t little = htole64(value);
    text_append(rows, &little, size);
}

void put_length(struct text *rows, uint64_t length)
{
    for (; length > 0x7f; length >>= 7)
        put_unsigned(rows, length | 0x80, 1);
    put_unsigned(rows, length, 1);
}

void put_string(struct text *rows, const char *string)
{
    size_t length = string ? strlen(string) : 0;
    put_length(rows, length);
    text_append(rows, string ? string : "", length);
}

void put_nullable(struct text *rows, bool is_present, int64_t value)
{
    put_unsigned(rows, !is_present, 1);
    if (is_present)
        put_unsigned(rows, value, sizeof value);
}

// `strings` has room for the whole row, and so never moves.
const char *take_string(struct reply_row *row)
{
    uint64_t length = cursor_uleb128(&row->bytes);
    const unsigned char *bytes = cursor_take(&row->bytes, length);
    if (!bytes)
        return "";
    size_t start = row->strings->length;
    text_append(row->strings, bytes, length);
    text_append(row->strings, "", 1);
    return row->strings->bytes + start;
}

struct cell take_nullable(struct reply_row *row)
{
    bool is_present = !cursor_u8(&row->bytes);
    return optional_integer_cell(is_present, is_present ? (int64_t)cursor_u64(&row->bytes) : 0);
}

// Steps over the columns up to the layout's end, or to that of its tuple.
static void skip_columns(struct cursor *bytes, const char *layout)
{
    for (const char *type = layout; *type && *type != ']'; type++) {
        if (*type == '[') {
            for (uint64_t left = cursor_uleb128(bytes); left && !bytes->overrun; left--)
                skip_columns(bytes, type + 1);
            type += strcspn(type, "]");
        } else if (*type == 's' || *type == 'K') {
            cursor_take_array(bytes, cursor_uleb128(bytes),
                              *type == 's' ? 1 : sizeof(struct content_key));
        } else if (*type == 'n') {
            cursor_take(bytes, cursor_u8(bytes) ? 0 : sizeof(int64_t));
        } else {
            cursor_take(bytes, *type == 'k' ? sizeof(struct content_key) : (size_t)(*type - '0'));
        }
    }
}

struct reply_row take_tuples(struct reply_row *row, const char *layout, uint64_t *count)
{
    *count = cursor_uleb128(&row->bytes);
    struct reply_row first = *row;
    for (uint64_t left = *count; left; left--)
        skip_columns(&row->bytes, layout);
    return first;
}

bool row_reader_feed(struct row_reader *reader, const void *bytes, size_t size, struct error *err)
{
    struct text *pending = &reader->pending;
    text_append(pending, bytes, size);
    if (pending->failed)
        return fail_no_memory(err);
    struct cursor rest = cursor_over(text_string(pending), pending->length, HOST_IS_BIG_ENDIAN);
    for (struct cursor ahead = rest; skip_columns(&ahead, reader->layout), !ahead.overrun;) {
        size_t length = (size_t)(ahead.at - rest.at);
        struct reply_row row = {cursor_split(&rest, length), &reader->strings};
        text_clear(&reader->strings);
        if (!text_reserve(&reader->strings, length))
            return fail_no_memory(err);
        if (!reader->visit(reader->context, &row, err))
            return false;
    }
    if (cursor_left(&rest) < pending->length) {
        pending->length = cursor_left(&rest);
        memmove(pending->bytes, rest.at, pending->length);
    }
    return true;
}

void row_reader_deinit(struct row_reader *reader)
{
    text_deinit(&reader->pending);
    text_deinit(&reader->strings);
}
