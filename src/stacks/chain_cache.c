#include "stacks/chain_cache.h"

bool chain_cache_init(struct chain_cache *cache)
{
    cache->entries = allocate_cache(CHAIN_CACHE_SIZE * sizeof *cache->entries, &cache->memory);
    cache->words = allocate_array(CHAIN_CACHE_WORDS, sizeof *cache->words);
    return cache->entries && cache->words;
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->memory);
    free(cache->words);
}

void chain_cache_clear(struct chain_cache *cache)
{
    memset(cache->entries, 0, CHAIN_CACHE_SIZE * sizeof *cache->entries);
    cache->word_count = 0;
}

// The chain, without its start if that is the sample's own mode and ip.
static struct words callers_of(const struct record *record)
{
    struct words chain = record->sample.chain;
    uint64_t own_marker = record->mode == MODE_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (chain.count < 2 || words_at(chain, 0) != own_marker ||
        words_at(chain, 1) != record->sample.ip)
        return chain;
    return (struct words){chain.bytes + 2 * sizeof(uint64_t), chain.count - 2};
}

static uint64_t shape_of(const struct record *record, struct words callers)
{
    return pack_u32((uint32_t)record->sample.chain.count, (uint32_t)callers.count);
}

bool chain_cache_matches(const struct chain_cache *cache, const struct cached_chain *slot,
                         const struct chain_key *key, const struct record *record)
{
    if (memcmp(&slot->key, key, sizeof *key) != 0)
        return false;
    struct words callers = callers_of(record);
    const uint64_t *kept = &cache->words[slot->first_word];
    return kept[0] == shape_of(record, callers) &&
           memcmp(kept + 1, callers.bytes, callers.count * sizeof *kept) == 0;
}

void chain_cache_keep(struct chain_cache *cache, struct cached_chain *slot,
                      const struct chain_key *key, const struct record *record, struct stack stack)
{
    struct words callers = callers_of(record);
    if (cache->word_count + 1 + callers.count > CHAIN_CACHE_WORDS)
        chain_cache_clear(cache);
    uint64_t *kept = &cache->words[cache->word_count];
    kept[0] = shape_of(record, callers);
    memcpy(kept + 1, callers.bytes, callers.count * sizeof *kept);
    *slot = (struct cached_chain){*key, (uint32_t)cache->word_count, stack};
    cache->word_count += 1 + callers.count;
}
