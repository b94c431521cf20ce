// The sums by path, by function and by edge, for each event apart.
#pragma once

#include "calltree/tree_shape.h"
#include "stacks/stacks.h"

// Writes call_path_totals, function_totals and edge_totals. Adds to `frame_counts`, which has an
// entry for each symbol, how many frames of all samples are that symbol's.
bool write_rollups(struct row_sink *sink, const struct stacks *stacks,
                   const struct tree_shape *shape, uint64_t *frame_counts, struct error *err);
