// A typed growable array; all zeros is an empty one. Growing moves the items. The macros evaluate
// the vector more than once, and those that allocate give false when memory runs out.
#pragma once

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

// Returns the items with room for `needed`, or unchanged, as *capacity then is, on failure.
void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

// Makes room for `needed` items in all.
#define vector_reserve(v, needed)                                                         \
    (LIKELY((needed) <= (v)->capacity) ||                                                 \
     ((v)->items = vector_grow((v)->items, &(v)->capacity, (needed), sizeof *(v)->items), \
      (v)->items && (needed) <= (v)->capacity))

#define vector_push(v, ...) \
    (vector_reserve(v, (v)->count + 1) && ((v)->items[(v)->count++] = (__VA_ARGS__), true))

// `added` is evaluated more than once.
#define vector_append(v, first, added)                                                   \
    (!(added) || (vector_reserve(v, (v)->count + (added)) &&                             \
                  (memcpy((v)->items + (v)->count, first, (added) * sizeof *(v)->items), \
                   (v)->count += (added), true)))

#define vector_free(v) (free((v)->items), (v)->items = NULL, (v)->count = (v)->capacity = 0)

// Declares `item` as a pointer to each item in turn. The vector must not grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared
#define vector_each(item, v)                                                                   \
    for (__typeof__((v)->items[0]) *item = (v)->items; item && item < (v)->items + (v)->count; \
         item++)
// NOLINTEND(bugprone-macro-parentheses)
