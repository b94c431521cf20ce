// Keeps one copy of each distinct string, so that equal strings have equal pointers. All zeros is
// an empty pool.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"

struct string_pool {
    struct arena bytes;
    struct hash_table by_hash;
};

// The pool's copy, valid until deinit; NULL when memory runs out.
const char *string_pool_intern(struct string_pool *pool, const char *string);
// The same, but NULL if the pool has none.
const char *string_pool_find(const struct string_pool *pool, const char *string);
void string_pool_deinit(struct string_pool *pool);
