// Gives stacks the selection's shape, in these steps: hidden frames go; the compiled copies of a
// JIT function become the first of them; the stack is inverted; what precedes the start function
// goes; the keys' values become the outermost frames. sql/reports/parts/reshaped_costs.sql does the
// same.
#pragma once

#include "query/group/stack_tree_state.h"

// The table `jit_copies`, for a WITH clause.
extern const char jit_copies_sql[];

// Builds the tree anew, in time linear in the frames of its distinct stacks.
bool reshape_stacks(struct stack_tree *stacks, struct error *err);
