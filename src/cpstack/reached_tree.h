// The part of a snapshot's tree that a profile reaches, with its weights, ready to be rolled up. As
// in the reports, the copies of a JIT's function are one, and a sample with no chain is a stack of
// one frame.
#pragma once

#include "cpstack/listing.h"

// All zeros is an empty one, and it needs a deinit even after a failure.
struct reached_tree {
    struct counted_tree counted; // a node's frame is a symbol, or a listed one
    VECTOR(uint32_t) paths;      // by node: the database's first path that is in it, or 0
    struct weight_scale scale;
};

// Without `joins_copies`, siblings that are copies of one function stay two nodes.
bool reached_tree_build(struct reached_tree *reached, const struct snapshot *snapshot,
                        const void *profile, size_t size, bool joins_copies, struct error *err);
void reached_tree_deinit(struct reached_tree *reached);
