// The tree of all stacks, under a synthetic root. A node's index is its `call_paths.id`, so parents
// come before their children.
//
// Most nodes have one child, which was added right after them. Only further children go into the
// hash table, which keeps it small and makes the usual step a read of the next node in memory.
#pragma once

#include "base/error.h"
#include "base/hash_table.h"
#include "base/vector.h"

enum {
    ROOT_PATH = 1,
};

struct call_node {
    uint32_t parent, frame;
    uint32_t first_child;
};

struct call_tree {
    VECTOR(struct call_node) nodes; // node 0 stands for "no path"
    struct hash_table later_children;
};

// Deinit it after a failure too.
bool call_tree_init(struct call_tree *tree, struct error *err);
void call_tree_deinit(struct call_tree *tree);

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t frame, struct error *err);

// The child of `parent` for `frame`, added if it is new; 0 on failure.
static inline uint32_t call_tree_descend(struct call_tree *tree, uint32_t parent, uint32_t frame,
                                         struct error *err)
{
    uint32_t child = tree->nodes.items[parent].first_child;
    if (child && tree->nodes.items[child].frame != frame)
        child = (uint32_t)hash_table_number(&tree->later_children, pack_u32(parent, frame));
    return child ? child : call_tree_add(tree, parent, frame, err);
}
