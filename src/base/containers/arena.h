// Memory for many small objects that die together; all zeros is an empty arena. Objects never
// move. The allocating functions return NULL when memory runs out.
#pragma once

#include "base/compiler.h"

struct arena {
    struct arena_chunk *chunks;
    size_t used, capacity; // of the newest chunk
};

// Zeroed, and aligned for integers and pointers.
void *arena_allocate(struct arena *arena, size_t size);

// Copies `length` bytes and adds a NUL.
char *arena_copy_text(struct arena *arena, const char *text, size_t length);
char *arena_copy_string(struct arena *arena, const char *string);
PRINTF_LIKE(2, 3) char *arena_format(struct arena *arena, const char *format, ...);

void arena_deinit(struct arena *arena);
