// Sums the samples: by call path, by event, and by why their stacks were cut.
#pragma once

#include "export/broken_stacks.h"
#include "export/time_bounds.h"

enum {
    MOST_PENDING_COUNTS = 128,
};

struct pending_count {
    uint32_t event_id, path;
    uint64_t period;
};

struct counts {
    struct export_core *core;
    VECTOR(uint32_t) first_tallies; // by call path; only other events' tallies must be sought
    // A path's tally is two cache misses away. Counted in blocks, samples wait for them together.
    struct pending_count pending[MOST_PENDING_COUNTS];
    size_t pending_count;
    uint64_t cut_samples[CUT_CAUSE_COUNT], repaired_samples, samples_with_gaps;
    struct broken_stacks broken;
    struct recording_times times;
};

void counts_init(struct counts *counts, struct export_core *core);
void counts_deinit(struct counts *counts);

bool counts_add_sample(struct counts *counts, const struct resolved_sample *sample,
                       struct error *err);
// Call it after the last sample.
bool counts_flush(struct counts *counts, struct error *err);

// Adds to the diagnostics the mended stacks, the cut ones by cause, the broken ones, and damaged
// times.
void counts_report(struct counts *counts);

// Writes the call tree and its roll-ups. `frame_counts` is by symbol, and starts as zeros.
bool counts_write_tree(const struct counts *counts, uint64_t *frame_counts, struct error *err);
