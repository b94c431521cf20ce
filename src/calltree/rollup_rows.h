// The roll-ups as the database's rows. The series are the events' ids.
#pragma once

#include "calltree/tree_shape.h"
#include "tables/row_writing.h"

// Writes call_path_totals, function_totals and edge_totals. Adds to `frame_counts`, which has an
// entry for each symbol, how many frames of all samples are that symbol's.
bool write_rollups(struct row_sink *sink, const struct counted_tree *counted,
                   const struct tree_shape *shape, struct workers *workers, uint64_t *frame_counts,
                   struct error *err);
