// Whole chains recur, so a cache of fixed size goes from a chain straight to its call path.
#pragma once

#include "stacks/chain.h"

enum {
    CHAIN_CACHE_SIZE = 1 << 17,
    // Leaves this far apart get different slots, as they may well be different functions.
    LEAF_GRAIN = 256,
};

// Only the chain's words are compared by their 64-bit hash; the rest is compared in full. The
// leaf's address varies within its function, so the leaf's frame stands in for it.
struct chain_key {
    uint64_t callers_hash;
    uint32_t leaf_frame;  // that of the sample's ip; never 0, so a free entry matches nothing
    uint32_t event_index; // an event may have its own limit
    uint32_t user_version, kernel_version;
};

struct stack {
    uint32_t path; // 0 for a sample with no stack
    enum chain_cut cut;
};

struct cached_chain {
    struct chain_key key;
    struct stack stack;
};

struct chain_cache {
    struct cached_chain *entries;
    void *memory;
};

bool chain_cache_init(struct chain_cache *cache);
void chain_cache_deinit(struct chain_cache *cache);
void chain_cache_clear(struct chain_cache *cache);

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
    uint64_t context =
        sample->ip / LEAF_GRAIN + pack_u32(record->pid + (record->event->index << 22), 0);
    return &cache->entries[(sample->callers_hash ^ hash_integer(context)) % CHAIN_CACHE_SIZE];
}

static inline struct chain_key chain_key_of(const struct record *record, struct actor actor,
                                            uint32_t own_frame)
{
    return (struct chain_key){.callers_hash = record->sample.callers_hash,
                              .leaf_frame = own_frame,
                              .event_index = record->event->index,
                              .user_version = actor.thread->space->version,
                              .kernel_version = actor.machine->kernel_version};
}

static inline bool chain_key_equals(const struct chain_key *a, const struct chain_key *b)
{
    return a->callers_hash == b->callers_hash && a->leaf_frame == b->leaf_frame &&
           a->event_index == b->event_index && a->user_version == b->user_version &&
           a->kernel_version == b->kernel_version;
}
