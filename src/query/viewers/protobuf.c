#include "query/viewers/protobuf.h"

#include "base/protobuf_field.h"

void protobuf_varint(struct text *message, uint64_t value)
{
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    text_append(message, bytes, size);
}

void protobuf_number(struct text *message, unsigned field, uint64_t value)
{
    if (!value)
        return;
    protobuf_varint(message, field << 3 | WIRE_VARINT);
    protobuf_varint(message, value);
}

void protobuf_bytes(struct text *message, unsigned field, const void *bytes, size_t size)
{
    protobuf_varint(message, field << 3 | WIRE_BYTES);
    protobuf_varint(message, size);
    text_append(message, bytes, size);
}

void protobuf_nest(struct text *message, unsigned field, struct text *inner)
{
    protobuf_bytes(message, field, inner->bytes, inner->length);
    message->failed |= inner->failed;
    text_clear(inner);
}
