// The tree of all stacks, under a synthetic root. A node's index is its `call_paths.id`, so parents
// come before their children.
//
// A stack is followed down from the root, from where it leaves the stack before it. New nodes come
// in runs, each the child of the one before, so only the first of a run needs an entry in the
// index. That is keyed by a hash of the whole path, so that all steps can be fetched at once, where
// each would else wait for the one before. The hash only proposes a node; its parent and frame
// decide.
#pragma once

#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "base/error.h"

enum {
    ROOT_PATH = 1,
    // By a pass over all nodes, as a node's parent is often far from it in memory.
    NODES_FETCHED_AHEAD = 32,
};

struct call_node {
    uint32_t parent, frame;
};

struct path_step {
    uint64_t hash; // of the path up to here
    uint32_t node, frame;
};

struct call_tree {
    VECTOR(struct call_node) nodes;     // node 0 stands for "no path"
    struct hash_table runs;             // the first node of each
    VECTOR(struct path_step) last_path; // that was added
};

// 0 if there is no such node.
static inline uint32_t call_tree_parent(const struct call_tree *tree, size_t id)
{
    return id < tree->nodes.count ? tree->nodes.items[id].parent : 0;
}

// Deinit it after a failure too.
bool call_tree_init(struct call_tree *tree, struct error *err);
void call_tree_deinit(struct call_tree *tree);

// The leaf of a path of one or more frames, outermost first, which is added if it is new. 0 on
// failure.
uint32_t call_tree_add(struct call_tree *tree, const uint32_t *frames, size_t count,
                       struct error *err);

// Frees what call_tree_add needs, which must not be called afterwards.
void call_tree_seal(struct call_tree *tree);

// Adds a node, for a caller that has its own index and never uses call_tree_add. 0 on failure.
uint32_t call_tree_append(struct call_tree *tree, uint32_t parent, uint32_t frame,
                          struct error *err);
