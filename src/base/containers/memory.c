#include "base/containers/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
};

void *prefer_huge_pages(void *block, size_t size)
{
    if (block && size >= HUGE_PAGE) {
        // All of its pages: advice for a part would split the mapping, and realloc could not move
        // it.
        size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
    }
    return block;
}

void *allocate_array(size_t count, size_t item_size)
{
    return prefer_huge_pages(calloc(count, item_size), count * item_size);
}

// calloc, unlike aligned_alloc, leaves untouched the pages that a small export never uses.
void *allocate_cache(size_t size, void **block)
{
    char *bytes = *block = allocate_array(size + CACHE_LINE, 1);
    return bytes ? bytes + -(uintptr_t)bytes % CACHE_LINE : NULL;
}
