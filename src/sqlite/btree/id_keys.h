// The keys of an index while they are of the usual kind: small ids, in rows with consecutive
// rowids. These take 4 bytes each, where a pair to sort takes 16, and are sorted by counting.
#pragma once

#include "sqlite/btree/btree.h"

enum {
    MOST_ID_KEYS = 1 << 20, // also bounds their values
};

// All zeros is no keys.
struct id_keys {
    VECTOR(uint32_t) values;
    int64_t first_rowid;
};

static inline struct btree_key id_keys_at(const struct id_keys *keys, size_t position)
{
    return (struct btree_key){keys->values.items[position], keys->first_rowid + (int64_t)position};
}

// Rowids ascend.
static inline bool id_keys_accept(const struct id_keys *keys, struct btree_key key)
{
    size_t count = keys->values.count;
    return (uint64_t)key.value < MOST_ID_KEYS && count < MOST_ID_KEYS &&
           (!count || (uint64_t)key.rowid - (uint64_t)keys->first_rowid == count);
}

// False when memory runs out.
static inline bool id_keys_add(struct id_keys *keys, struct btree_key key)
{
    if (UNLIKELY(!keys->values.count))
        keys->first_rowid = key.rowid;
    return vector_push(&keys->values, (uint32_t)key.value);
}

// Adds all the keys to `index`.
bool id_keys_write(const struct id_keys *keys, struct btree *index, struct error *err);
