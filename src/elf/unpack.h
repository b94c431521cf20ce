// Inflates a file that is held in memory: MiniDebugInfo, or a compressed kernel module.
#pragma once

#include "base/compiler.h"

enum packing {
    PACKING_NONE,
    PACKING_XZ,
    PACKING_GZIP,
    PACKING_ZSTD,
};

// Tells by the magic number.
enum packing packing_of(const void *bytes, size_t size);

// Returns 0 with a buffer from malloc in *image, EFBIG past `limit` bytes, ENOMEM, or EBADMSG for
// bytes that are damaged, cut short or not packed.
int unpack(const void *bytes, size_t size, size_t limit, void **image, size_t *image_size);
