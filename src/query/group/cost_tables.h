// The tables of costs that reports read: whole, path_costs, function_costs, edge_costs, chainless
// and shown_symbols. They have the same columns wherever they come from: the exporter's roll-ups
// (stored_costs.sql), the same roll-ups of the selected stacks, made in memory, or sql_costs.h.
#pragma once

#include "calltree/rollups.h"
#include "query/group/stack_tree.h"
#include "store/memory_table.h"

// A `struct costs` in a table.
#define COST_COLUMNS "self_samples, self_period, total_samples, total_period"
#define COST_WORDS(costs) \
    (costs)->self.samples, (costs)->self.period, (costs)->total.samples, (costs)->total.period

// The tables that may be large stay empty unless they are asked for.
enum {
    COSTS_OF_PATHS = 1,
    COSTS_OF_EDGES = 2,
};

// All zeros is an empty one. It must stay in place for as long as queries read it.
struct cost_tables {
    struct stack_tree stacks;
    struct tree_shape shape;
    struct word_table symbols, paths, functions, edges;
};

// Appends the tables of costs to a WITH clause.
bool cost_tables_count(struct cost_tables *tables, const struct selection *selection,
                       unsigned large_tables, struct text *sql, struct error *err);
void cost_tables_deinit(struct cost_tables *tables);
