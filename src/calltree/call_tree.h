// The tree of all stacks, under a synthetic root. A node's index is its `call_paths.id`, so parents
// come before their children.
//
// Going down from the root would cost a cache miss at every fork, one after another. So a node is
// found by a hash of its whole path instead, and a new stack is sought from its leaf up: most
// differ from a known one only in their last few frames. The hash only proposes a node, whose
// frames are then compared up to the root.
#pragma once

#include "base/containers/vector.h"
#include "base/error.h"

enum {
    ROOT_PATH = 1,
};

struct call_node {
    uint32_t parent, frame;
};

struct path_entry {
    uint64_t hash;
    uint32_t node; // 0 in a free entry
};

struct call_tree {
    VECTOR(struct call_node) nodes; // node 0 stands for "no path"
    struct path_entry *entries;     // a table with linear probing, at most three quarters full
    unsigned entry_bits;
    VECTOR(uint64_t) hashes; // of each start of the path at hand
};

// Deinit it after a failure too.
bool call_tree_init(struct call_tree *tree, struct error *err);
void call_tree_deinit(struct call_tree *tree);

// The entry of a path of one or more frames, outermost first, which is added if it is new. It is
// valid until the next call; NULL on failure.
struct path_entry *call_tree_add(struct call_tree *tree, const uint32_t *frames, size_t count,
                                 struct error *err);

// Adds a node that call_tree_add will not find, for a caller with its own index. 0 on failure.
uint32_t call_tree_append(struct call_tree *tree, uint32_t parent, uint32_t frame,
                          struct error *err);
