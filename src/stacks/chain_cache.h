// Whole chains recur, so a cache of fixed size goes from a chain straight to its stack.
// A hash chooses the set; the number that the reader gave the callers decides what matches.
#pragma once

#include "base/containers/memory.h"
#include "stacks/link_register.h"

enum {
    CHAIN_CACHE_SETS = 1 << 16,
};

// What a stack depends on. The leaf's address varies within its function,
// so the leaf's frame and footing stand in for it.
struct chain_key {
    uint64_t callers_number;
    uint32_t leaf_frame;        // that of the sample's ip; never 0, so a free entry matches nothing
    uint32_t event_and_footing; // an event may have its own limit
    uint32_t user_version, kernel_version;
};

enum {
    SLOT_OF_NO_STACK,
    SLOT_OF_UNCACHED,
    FIRST_CACHED_SLOT, // one for each entry
    STACK_SLOTS = FIRST_CACHED_SLOT + 2 * CHAIN_CACHE_SETS,
};

struct stack {
    uint32_t slot;          // it stands for the frames that were last given with it
    uint8_t cut;            // enum chain_cut
    uint8_t user_chain : 2; // enum user_chain
    bool is_repaired : 1;   // it has a restored frame
    bool has_gap : 1;
    uint16_t uncertain_callers;
};

struct cached_chain {
    struct chain_key key;
    struct stack stack;
};

struct chain_set {
    _Alignas(CACHE_LINE) struct cached_chain ways[2]; // the newer first
};

// The rest of the key, on a CPU with a link register. Zeros for a sample that has none.
struct linked_leaf {
    uint64_t link, ip;
};

struct chain_cache {
    struct chain_set *sets;
    void *memory;
    struct linked_leaf (*leaves)[2]; // by set and way; NULL with LINK_NONE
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

// Whether it is a sample whose stack follows from its chain's words and the host's maps.
static inline bool chain_may_be_cached(const struct record *record)
{
    return record->type == RECORD_SAMPLE && record->sample.chain.count &&
           (record->mode == MODE_KERNEL || record->mode == MODE_USER) &&
           !(record->sample.extras && (has_stack_copy(record) || has_call_branches(record)));
}

static inline bool chain_key_has_footing(const struct export_settings *settings,
                                         const struct record *record)
{
    return record->mode == MODE_USER && !settings->as_recorded && chain_may_be_cached(record);
}

// What the key has of the sample's ip, beside its frame; 0 where that says all.
static inline enum footing chain_leaf_footing(struct judge *judge, const struct record *record)
{
    if (!chain_key_has_footing(judge->settings, record))
        return 0;
    return judge_footing(judge,
                         (struct code_address){.address = record->sample.ip, .mode = MODE_USER});
}

// Where the record's chain would be kept, or NULL. That depends on the record alone, so the set can
// be fetched before the record's turn.
static inline struct chain_set *chain_cache_set(const struct chain_cache *cache,
                                                const struct record *record)
{
    const struct sample *sample = &record->sample;
    if (!chain_may_be_cached(record))
        return NULL;
    uint64_t link = chain_cache_link(cache, record);
    uint64_t leaf = link ? sample->ip ^ hash_integer(link) : sample->ip / LEAF_GRAIN;
    uint64_t context = leaf + pack_u32(record->pid + (record->event->index << 22), 0);
    return &cache->sets[(sample->callers_hash ^ hash_integer(context)) % CHAIN_CACHE_SETS];
}

static inline struct chain_key chain_key_of(const struct record *record, struct actor actor,
                                            uint32_t own_frame, enum footing footing)
{
    return (struct chain_key){.callers_number = record->sample.callers_number,
                              .leaf_frame = own_frame,
                              .event_and_footing = record->event->index << FOOTING_BITS | footing,
                              .user_version = actor.thread->space->version,
                              .kernel_version = actor.machine->kernel_version};
}

static inline struct linked_leaf linked_leaf_of(const struct chain_cache *cache,
                                                const struct record *record)
{
    uint64_t link = chain_cache_link(cache, record);
    return (struct linked_leaf){link, link ? record->sample.ip : 0};
}

static inline bool chain_keys_equal(const struct chain_key *a, const struct chain_key *b)
{
    return !((a->callers_number ^ b->callers_number) | (a->leaf_frame ^ b->leaf_frame) |
             (a->event_and_footing ^ b->event_and_footing) | (a->user_version ^ b->user_version) |
             (a->kernel_version ^ b->kernel_version));
}

// NULL if it is not there.
static inline const struct stack *chain_cache_find(const struct chain_cache *cache,
                                                   const struct chain_set *set,
                                                   const struct chain_key *key,
                                                   const struct record *record)
{
    // Either way is as likely, so arithmetic chooses, where a branch would be mispredicted.
    size_t way = !chain_keys_equal(&set->ways[0].key, key);
    if (!chain_keys_equal(&set->ways[way].key, key))
        return NULL;
    if (UNLIKELY(cache->leaves)) {
        struct linked_leaf own = linked_leaf_of(cache, record);
        if (memcmp(&cache->leaves[set - cache->sets][way], &own, sizeof own) != 0)
            return NULL;
    }
    return &set->ways[way].stack;
}

// Gives the stack a slot of its own.
void chain_cache_keep(struct chain_cache *cache, struct chain_set *set, const struct chain_key *key,
                      const struct record *record, struct stack *stack);
