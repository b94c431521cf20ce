// Large arrays. With small pages, their page faults and TLB misses cost more than the work in them.
#pragma once

#include "base/compiler.h"

enum {
    CACHE_LINE = 64,
};

static inline void prefetch_range(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        prefetch((const char *)bytes + at);
}

// Asks for huge pages for a block from malloc, if it is large enough to gain. Returns `block`,
// which may be NULL.
void *prefer_huge_pages(void *block, size_t size);

// calloc, with that preference, for an array of which most will be written.
void *allocate_array(size_t count, size_t item_size);

// Zeros that start on a huge page, or NULL. *block is what to free.
void *allocate_cache(size_t size, void **block);
