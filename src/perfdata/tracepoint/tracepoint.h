// Decodes a tracepoint's payload by the format that was recorded for it.
#pragma once

#include "base/text.h"
#include "perfdata/records/sample_fields.h"
#include "perfdata/tracepoint/trace_formats.h"

enum trace_placement {
    PLACED_FIXED,
    PLACED_TO_END,   // a flexible array, which takes the rest of the payload
    PLACED_DYNAMIC,  // the field holds the offset and the size of its contents: __data_loc
    PLACED_RELATIVE, // the same, counted from the field's end: __rel_loc
};

enum trace_contents {
    CONTAINS_NUMBER,
    CONTAINS_NUMBERS,
    CONTAINS_STRING,
    CONTAINS_BYTES,
};

struct trace_field {
    const char *name;
    uint32_t offset, size;
    enum trace_placement placement;
    enum trace_contents contents;
    uint32_t number_size;
    uint64_t sign_bit; // 0 if the numbers are unsigned
    bool is_common;    // one of the common_* fields that all tracepoints have
};

struct trace_layout {
    VECTOR(struct trace_field) fields;
    size_t common_count;
    size_t unreadable; // fields of the format that are left out
};

// Fills an empty layout, whose names go in `names`. False when memory runs out.
bool trace_layout_parse(struct trace_layout *layout, const struct trace_format *format,
                        unsigned long_size, struct arena *names);

// The field's contents; overrun if they are not inside the payload.
struct cursor trace_field_bytes(const struct trace_field *field, struct cursor payload);

static inline int64_t trace_field_take_number(struct cursor *bytes, const struct trace_field *field)
{
    uint64_t number = cursor_unsigned(bytes, field->number_size);
    return (int64_t)((number ^ field->sign_bit) - field->sign_bit);
}

// False if the field is no number, or not inside the payload.
static inline bool trace_field_number(const struct trace_field *field, struct cursor payload,
                                      int64_t *number)
{
    if (!field->size || field->contents != CONTAINS_NUMBER)
        return false;
    cursor_take(&payload, field->offset);
    *number = trace_field_take_number(&payload, field);
    return !payload.overrun;
}

// Writes to `values`, which has room for all of the layout's fields, those that lie inside the
// payload and are not common, and sets `*count`. Some point into `arrays`. False when memory runs
// out.
bool trace_layout_decode(const struct trace_layout *layout, struct cursor payload,
                         struct text *arrays, struct sample_field *values, size_t *count);
