// Writes all the tables that come from the finished call tree, side by side.
#pragma once

#include "calltree/counted_tree.h"
#include "tables/row_writing.h"

// `frame_counts` is as in write_rollups.
bool write_tree_tables(struct row_sink *sink, const struct counted_tree *counted,
                       const struct tree_legend *legend, struct workers *workers,
                       uint64_t *frame_counts, struct error *err);
