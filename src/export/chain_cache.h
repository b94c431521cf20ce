// Whole chains recur, so a cache of fixed size goes from a chain straight to its leaf's tally.
//
// The cache is too large for the CPU's own, so a chain is hashed some samples ahead, and its entry
// fetched meanwhile. The slot therefore depends on the record alone, and the key on the maps too.
#pragma once

#include "export/chain.h"

// Only the chain's words are compared by their 64-bit hash; the rest is compared in full. The
// leaf's address varies within its function, so the leaf's frame stands in for it.
struct chain_key {
    uint64_t words_hash;
    uint32_t leaf_frame; // that of the sample's ip
    uint32_t event_id;   // never 0, so a free entry matches nothing
    uint32_t user_version, kernel_version;
};

struct cached_chain {
    struct chain_key key;
    uint32_t tally;
    enum chain_cut cut;
};

// All zeros for a record that cannot be cached: one whose stack takes more than its chain's words
// and the host's maps to tell.
struct chain_digest {
    struct cached_chain *slot;
    uint64_t words_hash;
};

struct chain_cache {
    struct cached_chain *entries;
    void *memory;
};

bool chain_cache_init(struct chain_cache *cache);
void chain_cache_deinit(struct chain_cache *cache);
void chain_cache_clear(struct chain_cache *cache);

// Takes any record, and starts fetching its slot.
struct chain_digest chain_cache_digest(const struct chain_cache *cache,
                                       const struct record *record);

static inline struct chain_key chain_key_of(const struct chain_digest *digest, struct actor actor,
                                            uint32_t event_id, uint32_t own_frame)
{
    return (struct chain_key){.words_hash = digest->words_hash,
                              .leaf_frame = own_frame,
                              .event_id = event_id,
                              .user_version = actor.thread->space->version,
                              .kernel_version = actor.machine->kernel_version};
}

static inline bool chain_key_equals(const struct chain_key *a, const struct chain_key *b)
{
    return a->words_hash == b->words_hash && a->leaf_frame == b->leaf_frame &&
           a->event_id == b->event_id && a->user_version == b->user_version &&
           a->kernel_version == b->kernel_version;
}
