// A copy of the stack has a fixed size, and the unwinder mostly reads only its start. So a stream
// leaves the middle of a long sample in its file, to be read on demand.
//
// Such a sample is its head, a `struct unread_bytes` for the middle, and its tail.
#pragma once

#include "base/containers/arena.h"
#include "base/cursor.h"
#include "perfdata/container/input.h"

struct raw_record;

enum {
    ABRIDGED_TAIL_SIZE = 256, // holds what usually follows the copy
};

struct unread_bytes {
    const struct input *input;
    uint64_t offset, size;
};

// Rewrites the `head_size` bytes at `start`, header included. `rest` is what the sample has after
// them, of which the caller then appends only the tail.
void abridged_sample_make(unsigned char *start, size_t head_size, struct unread_bytes rest);

// For a cursor from within the head to the sample's end. It is left at the tail.
static inline struct unread_bytes abridged_take(struct cursor *c, struct cursor *head)
{
    struct unread_bytes middle;
    *head = cursor_split(c, cursor_left(c) - ABRIDGED_TAIL_SIZE - sizeof middle);
    cursor_copy(c, &middle, sizeof middle);
    return middle;
}

// Reads the sample whole, into `memory`.
bool abridged_sample_restore(struct raw_record *sample, struct arena *memory, struct error *err);
