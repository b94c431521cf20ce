// Whole chains recur, so a cache of fixed size goes from a chain straight to its call path.
// A hash chooses the entry; the chain itself is kept, and decides whether it matches.
#pragma once

#include "stacks/link_register.h"

enum {
    CHAIN_CACHE_SIZE = 1 << 17,
    CHAIN_CACHE_WORDS = 1 << 22,
    // Leaves this far apart get different slots, as they may well be different functions.
    LEAF_GRAIN = 256,
};

// What a stack depends on besides the chain's words. The leaf's address varies within its function,
// so the leaf's frame stands in for it.
struct chain_key {
    uint32_t hash;        // the high half of the callers'; spares reading another chain's words
    uint32_t leaf_frame;  // that of the sample's ip; never 0, so a free entry matches nothing
    uint32_t event_index; // an event may have its own limit
    uint32_t user_version, kernel_version;
};

struct stack {
    uint32_t path;      // 0 for a sample with no stack
    uint8_t cut;        // enum chain_cut
    uint8_t user_chain; // enum user_chain
    uint16_t uncertain_callers;
};

struct cached_chain {
    struct chain_key key;
    uint32_t first_word;
    struct stack stack;
};

struct chain_cache {
    struct cached_chain *entries;
    void *memory;
    uint64_t *words; // for each chain, its shape, its link and its callers; emptied when full
    size_t word_count;
    enum link_source link_source;
};

bool chain_cache_init(struct chain_cache *cache, enum link_source link_source);
void chain_cache_deinit(struct chain_cache *cache);

// The link register, or 1 if the chain holds it; else 0. Whether it is a frame depends on the very
// address of the leaf.
static inline uint64_t chain_cache_link(const struct chain_cache *cache,
                                        const struct record *record)
{
    return LIKELY(cache->link_source == LINK_NONE) ? 0
           : cache->link_source == LINK_IN_CHAIN   ? 1
                                                   : sampled_link(cache->link_source, record);
}

// Where the record's chain would be kept. That depends on the record alone, so the entry can be
// fetched before the record's turn. NULL for any but a sample whose stack follows from its chain's
// words and the host's maps.
static inline struct cached_chain *chain_cache_slot(const struct chain_cache *cache,
                                                    const struct record *record)
{
    const struct sample *sample = &record->sample;
    if (record->type != RECORD_SAMPLE || !sample->chain.count ||
        (record->mode != MODE_KERNEL && record->mode != MODE_USER) ||
        (sample->extras && (has_stack_copy(record) || has_call_branches(record))))
        return NULL;
    uint64_t link = chain_cache_link(cache, record);
    uint64_t leaf = link ? sample->ip ^ hash_integer(link) : sample->ip / LEAF_GRAIN;
    uint64_t context = leaf + pack_u32(record->pid + (record->event->index << 22), 0);
    return &cache->entries[(sample->callers_hash ^ hash_integer(context)) % CHAIN_CACHE_SIZE];
}

static inline uint32_t chain_key_hash(const struct record *record)
{
    return (uint32_t)(record->sample.callers_hash >> 32);
}

static inline struct chain_key chain_key_of(const struct record *record, struct actor actor,
                                            uint32_t own_frame)
{
    return (struct chain_key){.hash = chain_key_hash(record),
                              .leaf_frame = own_frame,
                              .event_index = record->event->index,
                              .user_version = actor.thread->space->version,
                              .kernel_version = actor.machine->kernel_version};
}

bool chain_cache_matches(const struct chain_cache *cache, const struct cached_chain *slot,
                         const struct chain_key *key, const struct record *record);
void chain_cache_keep(struct chain_cache *cache, struct cached_chain *slot,
                      const struct chain_key *key, const struct record *record, struct stack stack);
