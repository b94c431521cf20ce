// Where each node stands in the finished call tree, and which nodes repeat an ancestor. It takes a
// few passes over flat arrays, and no recursion.
#pragma once

#include "calltree/counted_tree.h"

enum {
    MOST_EDGES = (1 << 30) - 1,
};

struct node_shape {
    uint32_t symbol_id; // its function's
    uint32_t preorder, preorder_end;
    uint32_t edge : 30;    // from the parent's function to this one; 0 by the root or a gap
    bool recursive : 1;    // an ancestor has the same function
    bool edge_repeats : 1; // an ancestor has the same edge
};

struct call_edge {
    uint32_t caller, callee; // symbol ids
    uint32_t open_until;     // while walking: the end of the outermost subtree entered by it
};

struct tree_shape {
    struct node_shape *nodes;       // by node
    VECTOR(struct call_edge) edges; // edge 0 is none
    size_t symbol_count;
    const uint32_t *function_ids; // the legend's
};

static inline uint32_t tree_shape_function(const struct tree_shape *shape, uint32_t symbol_id)
{
    return shape->function_ids ? shape->function_ids[symbol_id] : symbol_id;
}

// Deinit it after a failure too.
bool tree_shape_init(struct tree_shape *shape, const struct call_tree *tree,
                     const struct tree_legend *legend, struct error *err);
// The same without edges, for a tree whose frames are the ids of symbols.
bool tree_shape_init_for_functions(struct tree_shape *shape, const struct call_tree *tree,
                                   size_t symbol_count, struct error *err);
void tree_shape_deinit(struct tree_shape *shape);
