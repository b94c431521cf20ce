// Whole chains recur, so a cache of fixed size goes from a chain straight to its call path.
#pragma once

#include "stacks/chain.h"

enum {
    CHAIN_CACHE_SIZE = 1 << 17,
    // Leaves this far apart get different slots, as they may well be different functions.
    LEAF_GRAIN = 256,
};

// The chain's words and its event are compared by a 64-bit hash; the rest is compared in full. The
// leaf's address varies within its function, so the leaf's frame stands in for it.
struct cached_chain {
    uint64_t hash;
    uint32_t leaf_frame; // that of the sample's ip; never 0, so a free entry matches nothing
    uint32_t user_version, kernel_version;

    // As in `struct stack`.
    uint32_t path;
    enum chain_cut cut;
    uint32_t note;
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

static inline uint64_t chain_hash(const struct record *record)
{
    return record->sample.callers_hash + hash_integer(record->event->index);
}

// An entry with only its key filled.
static inline struct cached_chain chain_key_of(const struct record *record, struct actor actor,
                                               uint32_t own_frame)
{
    return (struct cached_chain){.hash = chain_hash(record),
                                 .leaf_frame = own_frame,
                                 .user_version = actor.thread->space->version,
                                 .kernel_version = actor.machine->kernel_version};
}

static inline bool chain_key_equals(const struct cached_chain *a, const struct cached_chain *b)
{
    return a->hash == b->hash && a->leaf_frame == b->leaf_frame &&
           a->user_version == b->user_version && a->kernel_version == b->kernel_version;
}
