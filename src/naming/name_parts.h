// Takes one name apart, and leaves out what differs between builds and runs of the same code.
#pragma once

#include "base/containers/string_pool.h"
#include "base/text.h"

// The name is `head`, `path`, the place and `rest`, in that order. The strings are pooled.
struct name_parts {
    const char *head, *path, *rest; // only a script's function has more than a head
    const char *tail;               // the end of `path` that is the same in any checkout
    uint32_t line, column;          // 0 if the name has none
    bool is_anonymous;
    // The head ends in `.cold` or `.warm`, which is a compiler's suffix unless a package precedes
    // it.
    bool may_be_split;
};

// False if memory ran out.
bool name_parts_of(const char *name, struct string_pool *pool, struct text *scratch,
                   struct name_parts *parts);

// Of the first `length` bytes of a linker's name, those before a last `.cold`, `.isra.0` or the
// like.
size_t length_without_part(const char *name, size_t length);
