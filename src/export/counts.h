// Sums the samples: by event, and by why their stacks were cut.
#pragma once

#include "export/broken_stacks.h"
#include "export/time_bounds.h"

struct counts {
    struct export_core *core;
    uint64_t cut_samples[CUT_CAUSE_COUNT], repaired_samples, samples_with_gaps;
    struct broken_stacks broken;
    struct recording_times times;
};

void counts_init(struct counts *counts, struct export_core *core);
void counts_deinit(struct counts *counts);

bool counts_add_sample(struct counts *counts, const struct resolved_sample *sample,
                       struct error *err);

// Adds to the diagnostics the mended stacks, the cut ones by cause, the broken ones, and damaged
// times.
void counts_report(struct counts *counts);

// Writes the call tree and its roll-ups. `frame_counts` is by symbol, and starts as zeros.
bool counts_write_tree(const struct counts *counts, uint64_t *frame_counts, struct error *err);
