#include "export/chain_cache.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    ENTRY_COUNT = 1 << 17,
    // Leaves this far apart get different slots, as they may well be different functions.
    LEAF_GRAIN = 256,
};

bool chain_cache_init(struct chain_cache *cache)
{
    cache->entries = allocate_cache(ENTRY_COUNT * sizeof *cache->entries, &cache->memory);
    return cache->entries;
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->memory);
}

void chain_cache_clear(struct chain_cache *cache)
{
    memset(cache->entries, 0, ENTRY_COUNT * sizeof *cache->entries);
}

struct chain_digest chain_cache_digest(const struct chain_cache *cache, const struct record *record)
{
    const struct sample *sample = &record->sample;
    if (record->type != RECORD_SAMPLE || sample->chain.count < 2 ||
        (record->mode != MODE_KERNEL && record->mode != MODE_USER) ||
        (sample->extras && (has_stack_copy(record) || has_call_branches(record))))
        return (struct chain_digest){0};

    uint64_t own_marker = record->mode == MODE_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    bool starts_at_ip =
        words_at(sample->chain, 0) == own_marker && words_at(sample->chain, 1) == sample->ip;
    size_t skipped = starts_at_ip ? 2 * sizeof(uint64_t) : 0;
    uint64_t hash = XXH3_64bits(sample->chain.bytes + skipped,
                                sample->chain.count * sizeof(uint64_t) - skipped);
    hash += starts_at_ip; // or the rest of one chain could pass for the whole of another
    uint64_t context =
        sample->ip / LEAF_GRAIN + pack_u32(record->pid + (record->event->index << 22), 0);
    struct cached_chain *slot = &cache->entries[(hash ^ hash_integer(context)) % ENTRY_COUNT];
    __builtin_prefetch(slot);
    return (struct chain_digest){slot, hash};
}
