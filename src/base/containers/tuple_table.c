#include "base/containers/tuple_table.h"

#include "base/containers/hash.h"

static inline uint32_t find(const struct tuple_table *table, const uint64_t *tuple, uint64_t hash)
{
    size_t size = table->width * sizeof *tuple;
    struct hash_search search = {.key = hash};
    for (const struct hash_slot *slot; (slot = hash_table_next(&table->by_hash, &search));)
        if (memcmp(tuple_at(table, (uint32_t)slot->number), tuple, size) == 0)
            return (uint32_t)slot->number;
    return 0;
}

uint32_t tuple_find(const struct tuple_table *table, const uint64_t *tuple)
{
    return find(table, tuple, hash_bytes(tuple, table->width * sizeof *tuple, 0));
}

uint32_t tuple_number(struct tuple_table *table, const uint64_t *tuple)
{
    size_t size = table->width * sizeof *tuple;
    uint64_t hash = hash_bytes(tuple, size, 0);
    uint32_t found = find(table, tuple, hash);
    if (found)
        return found;
    size_t number = tuple_count(table) + 1;
    if (number > UINT32_MAX ||
        !vector_reserve(&table->words, table->words.count + table->width + 1) ||
        !hash_table_add_number(&table->by_hash, hash, number))
        return 0;
    memcpy(table->words.items + table->words.count, tuple, size);
    table->words.count += table->width;
    return (uint32_t)number;
}

void tuple_table_deinit(struct tuple_table *table)
{
    vector_free(&table->words);
    hash_table_deinit(&table->by_hash);
}
