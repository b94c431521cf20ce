#include "base/containers/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Chunks double, so that an arena for one short name stays small.
enum {
    SMALLEST_CHUNK = 256,
    LARGEST_CHUNK = 256 * 1024,
};

struct arena_chunk {
    struct arena_chunk *older;
    _Alignas(uint64_t) char bytes[];
};

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (!arena->chunks || start > arena->capacity || size > arena->capacity - start) {
        size_t doubled = min_u64(max_u64(2 * arena->capacity, SMALLEST_CHUNK), LARGEST_CHUNK);
        size_t capacity = max_u64(doubled, size);
        struct arena_chunk *chunk = size < SIZE_MAX / 2 ? malloc(sizeof *chunk + capacity) : NULL;
        if (!chunk)
            return NULL;
        chunk->older = arena->chunks;
        arena->chunks = chunk;
        arena->capacity = capacity;
        start = 0;
    }
    arena->used = start + size;
    return arena->chunks->bytes + start;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    void *object = take(arena, size, _Alignof(uint64_t));
    return object ? memset(object, 0, size) : NULL;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

char *arena_copy_string(struct arena *arena, const char *string)
{
    return arena_copy_text(arena, string, strlen(string));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *text = length < 0 ? NULL : take(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_deinit(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (struct arena){0};
}
