// The tables of costs that reports read: whole, path_costs, function_costs, edge_costs, chainless
// and shown_symbols. They have the same columns wherever they come from: the exporter's roll-ups
// (stored_costs.sql), the same roll-ups of the selected stacks, made in memory, or spelled_costs.h.
#pragma once

#include "calltree/rollups.h"
#include "query/group/stack_tree.h"
#include "store/memory_table.h"

// The tables that may be large stay empty unless they are asked for.
enum {
    COSTS_OF_PATHS = 1,
    COSTS_OF_EDGES = 2,
};

// All zeros is an empty one. It must stay in place for as long as queries read it.
struct cost_tables {
    struct stack_tree stacks;
    struct tree_shape shape;
    VECTOR(struct costs) paths; // by node, from the root on
    VECTOR(struct function_row) functions;
    VECTOR(struct edge_row) edges;
    struct memory_table tables[4];
};

// Appends the facts and the tables of costs to a WITH clause.
bool cost_tables_count(struct cost_tables *tables, const struct selection *selection,
                       unsigned large_tables, struct text *sql, struct error *err);
void cost_tables_deinit(struct cost_tables *tables);
