// Protocol buffer fields, and a gzip stream to pour them into. Like any `struct text`, the targets
// remember that memory ran out, so a caller checks once at the end.
#pragma once

#include "base/text.h"

#include <zlib.h>

// A bare varint, as the items of a packed field are.
void protobuf_varint(struct text *message, uint64_t value);
// Leaves out a zero, which is every field's default.
void protobuf_number(struct text *message, unsigned field, uint64_t value);
void protobuf_bytes(struct text *message, unsigned field, const void *bytes, size_t size);
// Makes `inner` a field of `message`, and empties it for the next use.
void protobuf_nest(struct text *message, unsigned field, struct text *inner);

// Must not move between its init and its finish.
struct gzip_stream {
    struct text pending; // append here
    struct text *output;
    z_stream deflater;
};

void gzip_stream_init(struct gzip_stream *stream, struct text *output);
// Compresses what is pending, if that is enough to be worth a call.
void gzip_stream_drain(struct gzip_stream *stream);
// Compresses the rest and frees the stream. False if memory ran out at any time.
bool gzip_stream_finish(struct gzip_stream *stream);
