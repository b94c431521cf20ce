#include "base/containers/vector.h"

#include "base/containers/memory.h"

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t wanted = max_u64(max_u64(needed, 8), *capacity * 2);
    size_t bytes;
    if (__builtin_mul_overflow(wanted, item_size, &bytes))
        return items;
    void *grown = realloc(items, bytes);
    if (!grown)
        return items;
    *capacity = wanted;
    return prefer_huge_pages(grown, bytes);
}
