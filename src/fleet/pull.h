// Sums the selected recordings into a database that has roll-ups, but no samples.
#pragma once

#include "fleet/selection.h"

struct pull_outcome {
    uint64_t recordings, samples, stacks;
    bool has_mixed_chains; // some as recorded, and some mended
};

// The file appears whole or not at all, and only its owner may read it: the recordings may have
// been private. It is an error if nothing is selected.
bool fleet_pull(struct server *server, const struct fleet_filters *filters, const char *path,
                bool replace, struct pull_outcome *outcome, struct error *err);
