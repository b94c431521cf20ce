// An inverted tree shares only the ends of stacks, so it can have the square of their depth in
// nodes, nearly all too small to be shown. This finds how much of each stack can be.
#pragma once

#include "query/group/stack_tree_state.h"

struct inversion {
    const struct call_tree *tree; // in which the tallies are
    const uint32_t *shown_frames; // by its frames: what each becomes; 0 if it is hidden
    const uint32_t *first_nodes;  // by tally: where its inverted stack starts; the root if nowhere
};

// By tally: the node at which to stop climbing. One frame beyond those that can be shown is left
// in, so that no node gains cost of its own. The caller frees it. NULL when memory runs out.
uint32_t *inverted_reach(const struct stack_tree *stacks, struct inversion inversion);
