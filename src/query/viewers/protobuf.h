// Protocol buffer fields. Like any `struct text`, the targets remember that memory ran out, so a
// caller checks once at the end.
#pragma once

#include "base/text.h"

// A bare varint, as the items of a packed field are.
void protobuf_varint(struct text *message, uint64_t value);
// Leaves out a zero, which is every field's default.
void protobuf_number(struct text *message, unsigned field, uint64_t value);
void protobuf_bytes(struct text *message, unsigned field, const void *bytes, size_t size);
// Makes `inner` a field of `message`, and empties it for the next use.
void protobuf_nest(struct text *message, unsigned field, struct text *inner);
