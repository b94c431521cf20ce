#include "query/viewers/gzip_stream.h"

enum {
    CHUNK_SIZE = 64 << 10,
    GZIP_WINDOW_BITS = MAX_WBITS + 16, // the 16 asks for gzip's header
    DEFAULT_MEMORY_LEVEL = 8,
};

void gzip_stream_init(struct gzip_stream *stream, struct text *output)
{
    *stream = (struct gzip_stream){.output = output};
    if (deflateInit2(&stream->deflater, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                     DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        output->failed = true;
}

static void compress_pending(struct gzip_stream *stream, int flush)
{
    z_stream *deflater = &stream->deflater;
    struct text *output = stream->output;
    output->failed |= stream->pending.failed;
    deflater->next_in = (Bytef *)stream->pending.bytes;
    deflater->avail_in = (uInt)stream->pending.length;
    // zlib has more to give for as long as it fills all the room that it gets.
    for (deflater->avail_out = 0; !deflater->avail_out && text_reserve(output, CHUNK_SIZE);) {
        deflater->next_out = (Bytef *)output->bytes + output->length;
        deflater->avail_out = CHUNK_SIZE;
        deflate(deflater, flush);
        output->length += CHUNK_SIZE - deflater->avail_out;
        output->bytes[output->length] = '\0';
    }
    text_clear(&stream->pending);
}

void gzip_stream_drain(struct gzip_stream *stream)
{
    if (stream->pending.length >= CHUNK_SIZE)
        compress_pending(stream, Z_NO_FLUSH);
}

bool gzip_stream_finish(struct gzip_stream *stream)
{
    compress_pending(stream, Z_FINISH);
    deflateEnd(&stream->deflater);
    text_deinit(&stream->pending);
    return !stream->output->failed;
}
