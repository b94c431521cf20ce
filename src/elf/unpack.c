// The sizes that the formats state are not trusted: the buffer grows as bytes come out.
#include "elf/unpack.h"

#include "base/file_kind.h"
#include "base/text.h"

#define ZLIB_CONST
#include <errno.h>
#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    OUTPUT_STEP = 64 * 1024,
    MAX_XZ_MEMORY = 128 * 1024 * 1024, // `xz -9` needs 65 MiB
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

// Readies OUTPUT_STEP more bytes at the output's end.
static int make_room(struct text *out, size_t limit)
{
    if (out->length > limit)
        return EFBIG;
    return text_reserve(out, OUTPUT_STEP) ? 0 : ENOMEM;
}

static int unpack_xz(const void *bytes, size_t size, size_t limit, struct text *out)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, MAX_XZ_MEMORY, 0);
    stream.next_in = bytes;
    stream.avail_in = size;
    int code = 0;
    while (status == LZMA_OK && !(code = make_room(out, limit))) {
        stream.next_out = (uint8_t *)out->bytes + out->length;
        stream.avail_out = OUTPUT_STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        out->length += OUTPUT_STEP - stream.avail_out;
    }
    lzma_end(&stream);
    if (code || status == LZMA_STREAM_END)
        return code;
    return status == LZMA_MEM_ERROR ? ENOMEM : EBADMSG;
}

static int unpack_gzip(const void *bytes, size_t size, size_t limit, struct text *out)
{
    if (size > UINT_MAX)
        return EFBIG;
    z_stream stream = {.next_in = bytes, .avail_in = (unsigned)size};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS), code = 0;
    while (status == Z_OK && !(code = make_room(out, limit))) {
        stream.next_out = (uint8_t *)out->bytes + out->length;
        stream.avail_out = OUTPUT_STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->length += OUTPUT_STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    if (code || status == Z_STREAM_END)
        return code;
    return status == Z_MEM_ERROR ? ENOMEM : EBADMSG;
}

static int unpack_zstd(const void *bytes, size_t size, size_t limit, struct text *out)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer input = {bytes, size, 0};
    int code = context ? 0 : ENOMEM;
    for (size_t wanted = 1; wanted && !code && !(code = make_room(out, limit));) {
        ZSTD_outBuffer output = {out->bytes + out->length, OUTPUT_STEP, 0};
        wanted = ZSTD_decompressStream(context, &output, &input);
        out->length += output.pos;
        if (ZSTD_isError(wanted))
            code = ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation ? ENOMEM : EBADMSG;
        else if (wanted && input.pos == size && output.pos < output.size)
            code = EBADMSG;
    }
    ZSTD_freeDCtx(context);
    return code;
}

int unpack(const void *bytes, size_t size, size_t limit, void **image, size_t *image_size)
{
    enum file_kind kind = file_kind_of(bytes, size);
    struct text out = {0};
    int code = kind == FILE_XZ     ? unpack_xz(bytes, size, limit, &out)
               : kind == FILE_GZIP ? unpack_gzip(bytes, size, limit, &out)
               : kind == FILE_ZSTD ? unpack_zstd(bytes, size, limit, &out)
                                   : ENOEXEC;
    if (!code && out.length > limit)
        code = EFBIG;
    if (code) {
        text_deinit(&out);
        return code;
    }
    *image = out.bytes;
    *image_size = out.length;
    return 0;
}
