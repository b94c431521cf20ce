// Writes every table that follows from the finished call tree, several at a time.
#pragma once

#include "stacks/stacks.h"

// `frame_counts` is as for write_rollups. `workers` may be NULL.
bool write_tree_tables(struct row_sink *sink, const struct stacks *stacks, struct workers *workers,
                       uint64_t *frame_counts, struct error *err);
