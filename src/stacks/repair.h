// Mends the user part of a chain that the kernel walked by frame pointers, from the evidence in the
// files. The result depends on that one chain and the process's maps.
#pragma once

#include "stacks/chain.h"

// Restores hidden callers, marks gaps, drops garbage, and finds whether the chain is cut.
void repair_chain(struct chain *chain, struct judge *judge, const struct record *record);

// Whether the files show that no stack starts at the last of the chain's user addresses.
bool chain_ends_early(const struct chain *chain, struct judge *judge);
