// A copy of the stack has a fixed size, and the unwinder mostly reads only its start. So a stream
// leaves the middle of a long sample in its file, to be read on demand.
//
// Such a sample is its head, a `struct unread_bytes` for the middle, and its tail.
#pragma once

#include "perfdata/container/input.h"

enum {
    ABRIDGED_TAIL_SIZE = 256, // holds what usually follows the copy
};

struct unread_bytes {
    const struct input *input;
    uint64_t offset, size;
};

// Where the head ends in a sample of `size` bytes, or in its body.
static inline size_t abridged_head_size(size_t size)
{
    return size - ABRIDGED_TAIL_SIZE - sizeof(struct unread_bytes);
}
