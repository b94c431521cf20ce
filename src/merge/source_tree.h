// Reads an input's DSOs, symbols, paths and costs into the merged tree.
#pragma once

#include "merge/merged_tree.h"
#include "merge/recordings.h"

// The input's recordings and machines must have their ids.
bool source_add_tree(struct source *source, const struct merged_recordings *recordings,
                     struct merged_tree *tree, struct error *err);

// Takes the costs from the roll-ups, or from the samples if some recordings are left out. Those
// must then have been copied.
bool source_add_costs(const struct source *source, struct merged_tree *tree, struct error *err);
