// Addresses that a JIT gave to different functions, at times that are not known.
#pragma once

#include "base/containers/range_map.h"
#include "symbols/symbol_table.h"

// Adds to `contested` where `symbol` would cover another name in `visible`, whose owners are
// symbols. False when memory runs out.
bool contest_overlaps(struct range_map *contested, const struct range_map *visible,
                      const struct symbol *symbol);
