// Cuts time into slices of one length, for `timeline` and for the page. Each recording's time
// counts from its own start, as that of --time +2s does.
#pragma once

#include "query/group/series.h"
#include "query/select/time_ranges.h"

enum {
    MOST_SLICES = 100000,
};

// All zeros is an empty one.
struct time_slices {
    struct text tables; // `extents` and `shown_extents`, for a WITH clause after the selection's
    VECTOR(struct interval) extents; // by machine: its recording's
    VECTOR(struct interval) shown;   // what --time leaves of them, from their start; in order
    int64_t step;                    // in nanoseconds
    uint64_t count;                  // of the slices that are shown; at least 1
};

bool time_slices_init(struct time_slices *slices, const struct selection *selection,
                      struct error *err);
// `typed_step` is the value of --step, or NULL for one that fills a screen.
bool time_slices_choose_step(struct time_slices *slices, const char *typed_step, struct error *err);
void time_slices_deinit(struct time_slices *slices);

// The next of 1, 2, 5, 10, 20 and so on.
int64_t next_round_step(int64_t step);

// Where the item lies in its recording, in nanoseconds; false if nowhere.
bool time_slices_place(const struct time_slices *slices, const struct item *item, uint64_t *start,
                       uint64_t *length);

// An item's part in each of some neighbouring slices.
struct slice_run {
    uint64_t first, count;
    uint64_t length; // in each
};

// Fills up to three runs, however many slices the time spans, and says how many.
size_t cut_into_slices(uint64_t start, uint64_t length, uint64_t step, struct slice_run runs[3]);
