// The tables `whole` and `keyed_costs`: the selection's cost for each combination of its keys.
//
// It is a roll-up in which the keys of items make the series, and the keys of frames take the place
// of the function. So a DSO, like a function, counts once an item in its total.
#pragma once

#include "calltree/rollups.h"
#include "query/group/stack_tree.h"
#include "query/memory_table.h"

// All zeros is an empty one. It must stay in place for as long as queries read it.
struct key_costs {
    struct stack_tree stacks;
    struct tuple_table classes; // of frames: a value for each key, or NULL if that is an item's
    VECTOR(struct keyed_row) rows;
    struct text columns;
    struct memory_table table;
};

// Appends the tables to a WITH clause. The keys' columns are key_0, key_1 and so on.
bool key_costs_count(struct key_costs *costs, const struct selection *selection, struct text *sql,
                     struct error *err);
void key_costs_deinit(struct key_costs *costs);
