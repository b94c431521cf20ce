// A flat map from 64-bit keys to non-zero numbers or to pointers, with linear probing; all zeros
// is an empty table. It is at most half full, so a look-up costs about one cache line. Nothing is
// ever removed.
//
// To key by text or by a structure, use its hash_bytes() as the key and walk the entries of that
// key with a `struct hash_search`, comparing each.
#pragma once

#include "base/compiler.h"

struct hash_slot {
    uint64_t key;
    union {
        uint64_t number; // 0 marks a free slot
        void *pointer;
    };
};

struct hash_table {
    struct hash_slot *slots;
    size_t capacity; // a power of two, or 0
    size_t count;
};

// Spreads a key over all bits: addresses and packed ids differ in few.
static inline uint64_t hash_integer(uint64_t key)
{
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 32;
}

// Start one as `{.key = key}`. The table must not change during the search.
struct hash_search {
    uint64_t key;
    size_t probes;
};

// The next entry with the key sought, or NULL.
static inline struct hash_slot *hash_table_next(const struct hash_table *table,
                                                struct hash_search *search)
{
    if (UNLIKELY(!table->slots))
        return NULL;
    for (size_t home = hash_integer(search->key);;) {
        struct hash_slot *slot = &table->slots[(home + search->probes++) & (table->capacity - 1)];
        if (!slot->number)
            return NULL;
        if (slot->key == search->key)
            return slot;
    }
}

static inline struct hash_slot *hash_table_find(const struct hash_table *table, uint64_t key)
{
    return hash_table_next(table, &(struct hash_search){.key = key});
}

// 0 when the key is absent.
static inline uint64_t hash_table_number(const struct hash_table *table, uint64_t key)
{
    const struct hash_slot *slot = hash_table_find(table, key);
    return slot ? slot->number : 0;
}

// NULL when the key is absent.
static inline void *hash_table_pointer(const struct hash_table *table, uint64_t key)
{
    const struct hash_slot *slot = hash_table_find(table, key);
    return slot ? slot->pointer : NULL;
}

// Where the search for a key starts, to fetch it ahead. NULL in a table that never had an entry.
static inline const struct hash_slot *hash_table_home(const struct hash_table *table, uint64_t key)
{
    return table->slots ? &table->slots[hash_integer(key) & (table->capacity - 1)] : NULL;
}

static inline uint64_t pack_u32(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

// These add an entry even if the key has one already, and give false when memory runs out.
bool hash_table_add_number(struct hash_table *table, uint64_t key, uint64_t number);
bool hash_table_add_pointer(struct hash_table *table, uint64_t key, void *pointer);

// This one replaces an entry of the key.
bool hash_table_put_pointer(struct hash_table *table, uint64_t key, void *pointer);

void hash_table_deinit(struct hash_table *table);
