// Where a call leaves its return address in a register, a walk of the stack alone misses the caller
// of a function that has not stored it yet. At other times the register is stale.
#pragma once

#include "stacks/chain.h"

// The sampled link register of an arm64 task, or 0.
uint64_t sampled_link(enum link_source source, const struct record *record);

// Adds the user leaf's caller, if the chain lacks it. The chain has room for one more address.
void link_insert(struct chain *chain, struct judge *judge, uint64_t link);

// On PowerPC, each interrupted address is followed by the link register and by the slot in which a
// function saves that. Removes whichever of them is no frame.
void link_prune(struct chain *chain, struct judge *judge);
