// Numbers distinct tuples of words, from 1 in the order in which they first come. Set `width`, and
// leave the rest zero.
#pragma once

#include "base/containers/hash_table.h"
#include "base/containers/vector.h"

struct tuple_table {
    size_t width; // may be 0: there is then one tuple
    VECTOR(uint64_t) words;
    struct hash_table by_hash;
};

static inline size_t tuple_count(const struct tuple_table *table)
{
    return table->by_hash.count;
}

// Valid until the next tuple is added.
static inline const uint64_t *tuple_at(const struct tuple_table *table, uint32_t number)
{
    return table->words.items + (number - 1) * table->width;
}

// 0 if it is not there.
uint32_t tuple_find(const struct tuple_table *table, const uint64_t *tuple);
// Finds or adds it; 0 when memory runs out.
uint32_t tuple_number(struct tuple_table *table, const uint64_t *tuple);
void tuple_table_deinit(struct tuple_table *table);
