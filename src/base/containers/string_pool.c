#include "base/containers/string_pool.h"

#include "base/containers/hash.h"

static const char *find(const struct string_pool *pool, const char *string, uint64_t key)
{
    struct hash_search search = {.key = key};
    for (struct hash_slot *slot; (slot = hash_table_next(&pool->by_hash, &search));)
        if (strcmp(slot->pointer, string) == 0)
            return slot->pointer;
    return NULL;
}

const char *string_pool_find(const struct string_pool *pool, const char *string)
{
    return find(pool, string, hash_string(string, 0));
}

const char *string_pool_intern(struct string_pool *pool, const char *string)
{
    uint64_t key = hash_string(string, 0);
    const char *known = find(pool, string, key);
    if (known)
        return known;
    char *copy = arena_copy_string(&pool->bytes, string);
    return copy && hash_table_add_pointer(&pool->by_hash, key, copy) ? copy : NULL;
}

void string_pool_deinit(struct string_pool *pool)
{
    arena_deinit(&pool->bytes);
    hash_table_deinit(&pool->by_hash);
}
