// A stable radix sort by 64-bit key, in linear time.
#pragma once

#include "base/compiler.h"

struct sort_pair {
    uint64_t key;
    uint64_t value;
};

// Takes a copy's worth of memory; false when there is none. Costs one pass for sorted input, and
// otherwise one more for each 11 bits in which the keys differ.
bool sort_pairs(struct sort_pair *pairs, size_t count);
