// The keys of an index while they are of the usual kind: small ids, in rows with consecutive
// rowids. These take 4 bytes each, where a pair to sort takes 16, and are sorted by counting.
#pragma once

#include "sqlite/btree/btree.h"

enum {
    MOST_ID_KEYS = 1 << 20, // also bounds their values
};

struct integer_rows {
    const int64_t *values;
    size_t column_count, count;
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

// Takes the keys in `column` of as many of the first rows as are of that kind, and returns how
// many. A row starts with its rowid, and rowids ascend. It takes none when memory runs out.
size_t id_keys_take(struct id_keys *keys, struct integer_rows rows, size_t column);

// Adds all the keys to `index`.
bool id_keys_write(const struct id_keys *keys, struct btree *index, struct error *err);
