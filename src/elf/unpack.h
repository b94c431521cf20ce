// Inflates a file that is held in memory: MiniDebugInfo, or a compressed kernel module.
#pragma once

#include "base/compiler.h"

// Returns 0 with a buffer from malloc in *image, EFBIG past `limit` bytes, ENOMEM, or EBADMSG for
// bytes that are damaged or cut short, and ENOEXEC for those that are not packed.
int unpack(const void *bytes, size_t size, size_t limit, void **image, size_t *image_size);
