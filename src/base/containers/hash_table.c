#include "base/containers/hash_table.h"

#include "base/containers/memory.h"

#include <stdlib.h>

static struct hash_slot *free_slot(const struct hash_table *table, uint64_t key)
{
    size_t mask = table->capacity - 1;
    size_t at = hash_integer(key) & mask;
    while (table->slots[at].number)
        at = (at + 1) & mask;
    return &table->slots[at];
}

static bool grow(struct hash_table *table)
{
    struct hash_table grown = {.capacity = max_u64(16, 2 * table->capacity), .count = table->count};
    grown.slots = allocate_array(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].number)
            *free_slot(&grown, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = grown;
    return true;
}

static struct hash_slot *add(struct hash_table *table, uint64_t key)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return NULL;
    struct hash_slot *slot = free_slot(table, key);
    slot->key = key;
    table->count++;
    return slot;
}

bool hash_table_add_number(struct hash_table *table, uint64_t key, uint64_t number)
{
    struct hash_slot *slot = add(table, key);
    if (slot)
        slot->number = number;
    return slot;
}

bool hash_table_add_pointer(struct hash_table *table, uint64_t key, void *pointer)
{
    struct hash_slot *slot = add(table, key);
    if (slot)
        slot->pointer = pointer;
    return slot;
}

bool hash_table_put_pointer(struct hash_table *table, uint64_t key, void *pointer)
{
    struct hash_slot *slot = hash_table_find(table, key);
    return slot ? (slot->pointer = pointer, true) : hash_table_add_pointer(table, key, pointer);
}

void hash_table_deinit(struct hash_table *table)
{
    free(table->slots);
    *table = (struct hash_table){0};
}
