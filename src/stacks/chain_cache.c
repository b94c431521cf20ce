#include "stacks/chain_cache.h"

enum {
    WORDS_BEFORE_CALLERS = 2,
};

bool chain_cache_init(struct chain_cache *cache, enum link_source link_source)
{
    cache->link_source = link_source;
    cache->entries = allocate_cache(CHAIN_CACHE_SIZE * sizeof *cache->entries, &cache->memory);
    cache->words = allocate_array(CHAIN_CACHE_WORDS, sizeof *cache->words);
    return cache->entries && cache->words;
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->memory);
    free(cache->words);
}

static void clear(struct chain_cache *cache)
{
    memset(cache->entries, 0, CHAIN_CACHE_SIZE * sizeof *cache->entries);
    cache->word_count = 0;
}

// The chain, without its start if that is the sample's own mode and ip, and no link depends on it.
static struct words callers_of(const struct record *record, uint64_t link)
{
    struct words chain = record->sample.chain;
    uint64_t own_marker = record->mode == MODE_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (link || chain.count < 2 || words_at(chain, 0) != own_marker ||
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
    uint64_t link = chain_cache_link(cache, record);
    struct words callers = callers_of(record, link);
    const uint64_t *kept = &cache->words[slot->first_word];
    return kept[0] == shape_of(record, callers) && kept[1] == link &&
           memcmp(kept + WORDS_BEFORE_CALLERS, callers.bytes, callers.count * sizeof *kept) == 0;
}

void chain_cache_keep(struct chain_cache *cache, struct cached_chain *slot,
                      const struct chain_key *key, const struct record *record, struct stack stack)
{
    uint64_t link = chain_cache_link(cache, record);
    struct words callers = callers_of(record, link);
    if (cache->word_count + WORDS_BEFORE_CALLERS + callers.count > CHAIN_CACHE_WORDS)
        clear(cache);
    uint64_t *kept = &cache->words[cache->word_count];
    kept[0] = shape_of(record, callers);
    kept[1] = link;
    memcpy(kept + WORDS_BEFORE_CALLERS, callers.bytes, callers.count * sizeof *kept);
    *slot = (struct cached_chain){*key, (uint32_t)cache->word_count, stack};
    cache->word_count += WORDS_BEFORE_CALLERS + callers.count;
}
