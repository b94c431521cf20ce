// Compresses text as it is written, so that it is never whole in memory.
#pragma once

#include "base/text.h"

#include <zlib.h>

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
