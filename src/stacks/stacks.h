// Turns a sample into its leaf in the call tree, adding the nodes that are new. It counts nothing.
#pragma once

#include "stacks/chain_cache.h"

struct stack {
    uint32_t path; // 0 for a sample with no stack
    enum chain_cut cut;
    // A word for the caller, valid until the next call. It starts as 0, and comes back with the
    // same chain of the same event while that is cached, which spares the caller a search.
    uint32_t *note;
};

struct stacks {
    struct frames *frames;
    struct call_tree *tree;

    struct chain chain;
    VECTOR(uint32_t) path; // room for [truncated], then the frames at hand, outermost first
    struct chain_cache cache;
    struct cached_chain uncached; // the last chain that the cache cannot hold
};

// Deinit it after a failure too.
bool stacks_init(struct stacks *stacks, struct frames *frames, struct call_tree *tree,
                 struct error *err);
void stacks_deinit(struct stacks *stacks);

// `own_frame` is that of the sample's ip.
bool stacks_resolve(struct stacks *stacks, const struct record *record, struct actor actor,
                    uint32_t own_frame, struct stack *stack, struct error *err);
