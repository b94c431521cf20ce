// A selection's items, grouped by their stacks: the part of the database's call tree that they
// reach, in the selection's shape, with their costs at its leaves. Time and memory follow that
// part, not the whole tree.
//
// An item with no chain is a stack of one frame. Every node has items under it.
#pragma once

#include "query/group/stack_tree_state.h"

// `apart` has keys, or is NULL; a tally's series is one of `stacks->series`, which has those keys.
bool stack_tree_load(struct stack_tree *stacks, const struct selection *selection,
                     const struct key_list *apart, struct error *err);
void stack_tree_deinit(struct stack_tree *stacks);

// The steps of a load, for a caller that scans `stacks->series` itself. A count gives the number of
// a tally, as in tallies.h, or 0 on failure; items share one if they share a stack and a series.
// After the finish that tally's subject is their node. Only a start function drops tallies.
bool stack_tree_begin(struct stack_tree *stacks, const struct selection *selection,
                      const struct key_list *apart, struct error *err);
uint32_t stack_tree_count(struct stack_tree *stacks, const struct item *item, struct error *err);
bool stack_tree_finish(struct stack_tree *stacks, struct error *err);

// Makes all tallies one series, for a roll-up of them together.
void stack_tree_join_series(struct stack_tree *stacks);
