#include "perfdata/tracepoint/tracepoint.h"

#include <inttypes.h>

enum {
    // Real fields do not overlap, but for a few aliases. Those of a made-up format could repeat the
    // whole payload a thousand times.
    MAX_OVERLAP = 4,
    JSON_BYTES_PER_BYTE = 5, // "-128,"
};

struct cursor trace_field_bytes(const struct trace_field *field, struct cursor payload)
{
    struct cursor rest = payload;
    cursor_take(&rest, field->offset);
    if (field->placement == PLACED_TO_END)
        return rest;
    struct cursor bytes = cursor_split(&rest, field->size);
    if (field->placement == PLACED_FIXED)
        return bytes;

    uint32_t location = cursor_u32(&bytes);
    if (bytes.overrun)
        return bytes;
    struct cursor from = field->placement == PLACED_RELATIVE ? rest : payload;
    cursor_take(&from, location & UINT16_MAX);
    return cursor_split(&from, location >> 16);
}

static void append_json_array(struct text *json, struct cursor bytes,
                              const struct trace_field *field)
{
    text_append_string(json, "[");
    for (const char *comma = ""; cursor_left(&bytes) >= field->number_size; comma = ",")
        text_format(json, "%s%" PRId64, comma, trace_field_take_number(&bytes, field));
    text_append_string(json, "]");
}

static struct sample_field decode(const struct trace_field *field, struct cursor bytes,
                                  struct text *arrays)
{
    struct sample_field value = {
        .name = field->name,
        .type = FIELD_TEXT,
        .bytes = (const char *)bytes.at,
        .length = cursor_left(&bytes),
    };
    size_t start = arrays->length;
    switch (field->contents) {
    case CONTAINS_NUMBER:
        value.type = FIELD_INTEGER;
        value.integer = trace_field_take_number(&bytes, field);
        break;
    case CONTAINS_NUMBERS:
        append_json_array(arrays, bytes, field);
        value.bytes = arrays->bytes + start;
        value.length = arrays->length - start;
        break;
    case CONTAINS_STRING:
        for (value.length = 0; cursor_u8(&bytes);)
            value.length++;
        break;
    case CONTAINS_BYTES:
        value.type = FIELD_BYTES;
        break;
    }
    return value;
}

bool trace_layout_decode(const struct trace_layout *layout, struct cursor payload,
                         struct text *arrays, struct sample_field *values, size_t *count)
{
    // With room for the most that can be written, the text never moves under the values.
    size_t allowance = MAX_OVERLAP * cursor_left(&payload);
    text_clear(arrays);
    if (!text_reserve(arrays, JSON_BYTES_PER_BYTE * (allowance + layout->fields.count)))
        return false;
    *count = 0;
    vector_each (field, &layout->fields) {
        if (field->is_common)
            continue;
        struct cursor bytes = trace_field_bytes(field, payload);
        if (bytes.overrun || cursor_left(&bytes) > allowance)
            continue;
        allowance -= cursor_left(&bytes);
        values[(*count)++] = decode(field, bytes, arrays);
    }
    return true;
}
