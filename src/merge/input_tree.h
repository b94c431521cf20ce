// Reads an input's DSOs, symbols, paths and costs into the merged tree.
#pragma once

#include "merge/recordings.h"
#include "profile/profile_writer.h"

// The input's recordings and machines must have their ids.
bool merge_input_add_tree(struct merge_input *input, const struct merged_recordings *recordings,
                          struct profile_writer *profile, struct error *err);

// Takes the costs from the roll-ups, or from the samples if some recordings are left out. Those
// must then have been copied.
bool merge_input_add_costs(const struct merge_input *input, struct profile_writer *profile,
                           struct error *err);
