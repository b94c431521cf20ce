// Reads the fields of a protocol buffer.
#pragma once

#include "base/cursor.h"

enum {
    WIRE_VARINT = 0,
    WIRE_64_BITS = 1,
    WIRE_BYTES = 2,
    WIRE_32_BITS = 5,
};

struct protobuf_field {
    uint64_t number;
    uint64_t value;      // of an integer
    struct cursor bytes; // of a string, a message or packed numbers
    bool has_bytes;
};

// False at the end, and for a malformed field, which leaves the message overrun.
static inline bool protobuf_take(struct cursor *message, struct protobuf_field *field)
{
    if (!cursor_left(message))
        return false;
    uint64_t tag = cursor_uleb128(message), wire = tag & 7;
    *field = (struct protobuf_field){tag >> 3, 0, cursor_over("", 0, false), wire == WIRE_BYTES};
    if (wire == WIRE_VARINT)
        field->value = cursor_uleb128(message);
    else if (wire == WIRE_BYTES)
        field->bytes = cursor_split(message, cursor_uleb128(message));
    else
        cursor_take(message, wire == WIRE_64_BITS ? 8 : wire == WIRE_32_BITS ? 4 : UINT64_MAX);
    message->overrun |= !field->number;
    return !message->overrun;
}
