// Fetches what the coming samples will touch, while the present one is exported.
//
// A sample reads its record, the two caches and, if it is new, its chain and the places of its
// callers. Each tells where the next is, and none is in the CPU's cache, so waiting for them in
// turn would be most of an export. Instead each is asked for a few records before the one after it.
// Only speed depends on the guesses.
#pragma once

#include "stacks/stacks.h"

// `records` starts at the present one.
void look_ahead(const struct stacks *stacks, const struct record *records, size_t count);
