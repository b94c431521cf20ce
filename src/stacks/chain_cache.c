#include "stacks/chain_cache.h"

bool chain_cache_init(struct chain_cache *cache, enum link_source link_source)
{
    *cache = (struct chain_cache){.link_source = link_source};
    cache->sets = allocate_cache(CHAIN_CACHE_SETS * sizeof *cache->sets, &cache->memory);
    if (link_source != LINK_NONE)
        cache->leaves = allocate_array(CHAIN_CACHE_SETS, sizeof *cache->leaves);
    return cache->sets && (cache->leaves || link_source == LINK_NONE);
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->memory);
    free(cache->leaves);
    *cache = (struct chain_cache){0};
}

void chain_cache_keep(struct chain_cache *cache, struct chain_set *set, const struct chain_key *key,
                      const struct record *record, struct stack *stack)
{
    uint32_t own = FIRST_CACHED_SLOT + 2 * (uint32_t)(set - cache->sets);
    stack->slot = own + (set->ways[0].stack.slot == own);
    set->ways[1] = set->ways[0];
    set->ways[0] = (struct cached_chain){*key, *stack};
    if (cache->leaves) {
        struct linked_leaf *leaves = cache->leaves[set - cache->sets];
        leaves[1] = leaves[0];
        leaves[0] = linked_leaf_of(cache, record);
    }
}
