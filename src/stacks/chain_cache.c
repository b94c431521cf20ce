#include "stacks/chain_cache.h"

bool chain_cache_init(struct chain_cache *cache)
{
    cache->entries = allocate_cache(CHAIN_CACHE_SIZE * sizeof *cache->entries, &cache->memory);
    return cache->entries;
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->memory);
}

void chain_cache_clear(struct chain_cache *cache)
{
    memset(cache->entries, 0, CHAIN_CACHE_SIZE * sizeof *cache->entries);
}
