// The tables of costs that reports read: whole, path_costs, function_costs, edge_costs and leaves.
//
// They have the same columns wherever they come from: the exporter's roll-ups (stored_costs.sql),
// the same roll-ups of the selected items, made in memory (counted_costs.sql), or a query that
// needs nothing but the database and takes ten times as long (recounted_costs.sql).
#pragma once

#include "calltree/rollups.h"
#include "query/group/stack_tree.h"
#include "query/memory_table.h"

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
    struct memory_table tables[3];
};

// Both append the facts and the tables of costs to a WITH clause. The first is for running it here.
bool cost_tables_count(struct cost_tables *tables, const struct selection *selection,
                       unsigned large_tables, struct text *sql, struct error *err);
bool cost_tables_spell_out(const struct selection *selection, const char *schema, struct text *sql,
                           struct error *err);

void cost_tables_deinit(struct cost_tables *tables);
