// Cuts the recordings' time into slices of one length. Slice 0 starts where its recording does.
#pragma once

#include "query/select/selection.h"

enum {
    MOST_SLICES = 100000,
};

// All zeros is an empty one.
struct time_slices {
    int64_t step;   // in nanoseconds
    uint64_t count; // of those that are shown; at least 1
    struct text
        tables; // `extents` and `shown_spans`, for a WITH clause after the selection's tables
    struct span {
        int64_t first, last;
    } * spans; // by machine: its recording's
    size_t machine_count;
};

// `typed_step` is the value of --step, or NULL for one that fills a screen. The slices go on to the
// end of `waits`, if that is not NULL.
bool time_slices_init(struct time_slices *slices, const struct selection *selection,
                      const struct selection *waits, const char *typed_step, struct error *err);
void time_slices_deinit(struct time_slices *slices);
