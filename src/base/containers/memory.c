#include "base/containers/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    WORTH_POPULATING = 64 << 10,
};

// To all of the block's pages: advice for a part would split the mapping, and realloc could not
// move it. A kernel that refuses is only slower.
static void advise(void *block, size_t size, int advice)
{
    size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - lead, lead + size, advice);
}

void *prefer_huge_pages(void *block, size_t size)
{
    if (block && size >= HUGE_PAGE)
        advise(block, size, MADV_HUGEPAGE);
    return block;
}

// A fresh page that is read before it is written faults twice, and the second time interrupts the
// process's other CPUs. So all are asked for at once.
void *allocate_array(size_t count, size_t item_size)
{
    void *block = prefer_huge_pages(calloc(count, item_size), count * item_size);
#ifdef MADV_POPULATE_WRITE
    if (block && count * item_size >= WORTH_POPULATING)
        advise(block, count * item_size, MADV_POPULATE_WRITE);
#endif
    return block;
}

// calloc, unlike aligned_alloc, leaves untouched the pages that a small export never uses.
void *allocate_cache(size_t size, void **block)
{
    char *bytes = *block = prefer_huge_pages(calloc(size + HUGE_PAGE, 1), size + HUGE_PAGE);
    return bytes ? bytes + -(uintptr_t)bytes % HUGE_PAGE : NULL;
}
