// Sorts a tree's frames by some keys. A class is a tuple with a value for each key, or
// NULL where the key is an item's.
#pragma once

#include "query/group/stack_tree.h"

// Fills an empty table. Returns each frame's class, for the caller to free; NULL on failure.
uint32_t *classify_frames(struct stack_tree *stacks, const struct key_list *keys,
                          struct tuple_table *classes, struct error *err);

// The value of the key at `position`, which is the series' or the class's; NULL if there is none.
const char *classified_value(const struct stack_tree *stacks, const struct key_list *keys,
                             uint32_t series, const uint64_t *class, size_t position);

// For a table whose own `columns` are followed by key_0, key_1 and so on. The first ends a row.
bool add_key_words(struct word_table *table, const struct stack_tree *stacks,
                   const struct key_list *keys, uint32_t series, const uint64_t *class,
                   struct error *err);
bool create_keyed_table(struct word_table *table, const struct stack_tree *stacks,
                        const struct key_list *keys, const char *name, const char *columns,
                        struct error *err);
