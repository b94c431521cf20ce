// A selection's cost for each combination of some keys.
//
// It is a roll-up in which the keys of items make the series, and the keys of frames take the place
// of the function. So a DSO, like a function, counts once an item in its total.
#pragma once

#include "calltree/rollups.h"
#include "query/group/stack_tree.h"
#include "store/memory_table.h"

struct keyed_row {
    uint32_t series, class;
    struct costs costs;
};

// All zeros is an empty one. It must stay in place for as long as queries read it.
struct key_costs {
    const struct key_list *keys;
    struct stack_tree stacks;
    struct tuple_table classes;    // of frames: a value for each key, or NULL if that is an item's
    VECTOR(struct keyed_row) rows; // series by series
    struct word_table table;
};

// `keys` is borrowed.
bool key_costs_count(struct key_costs *costs, const struct selection *selection,
                     const struct key_list *keys, struct error *err);
// What a row has for the key at `position`; NULL if nothing.
const char *key_costs_value(const struct key_costs *costs, const struct keyed_row *row,
                            size_t position);
// Appends `whole` and `keyed_costs` to a WITH clause. The keys' columns are key_0, key_1 and so on.
bool key_costs_define(struct key_costs *costs, struct text *sql, struct error *err);
void key_costs_deinit(struct key_costs *costs);
