// A sample's copy of the stack, whose upper part may still be in the recording's file.
#pragma once

#include "perfdata/record.h"

enum {
    MAX_STACK_COPY = 65528, // the most that perf and the kernel allow
};

struct stack_copy {
    struct cursor bytes; // those at hand, from the stack pointer up
    struct unread_bytes unread;
    struct error *err;
    bool failed;
    unsigned char buffer[MAX_STACK_COPY];
};

// A failure to read is left in `err`.
void stack_copy_open(struct stack_copy *copy, const struct sample_extras *extras,
                     struct error *err);

static inline uint64_t stack_copy_size(const struct stack_copy *copy)
{
    return cursor_left(&copy->bytes) + copy->unread.size;
}

// Brings the first `size` bytes to hand. False if there are not so many.
bool stack_copy_reach(struct stack_copy *copy, uint64_t size);
