// The tables that have a row for each node of the finished call tree. The functions only read the
// tree, so they can run at the same time.
#pragma once

#include "calltree/tree_shape.h"
#include "tables/row_writing.h"

// call_paths and call_path_lines, which it does not end.
bool write_call_paths(struct row_sink *sink, const struct call_tree *tree,
                      const struct tree_legend *legend, struct error *err);

bool write_call_path_info(struct row_sink *sink, const struct call_tree *tree,
                          const struct tree_legend *legend, const struct tree_shape *shape,
                          struct error *err);
