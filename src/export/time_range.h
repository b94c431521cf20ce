// The times of the first and the last sample. No recording pauses for a year, so times that lie so
// far from most others are damaged, and stay out.
#pragma once

#include "base/diagnostics.h"

// `first` is greater if no sample has a time.
struct time_span {
    uint64_t first, last;
};

struct time_cluster {
    struct time_span span;
    uint64_t samples;
};

struct time_range {
    struct time_cluster largest;
    struct time_cluster rival; // it takes over if the first samples were the damaged ones
    uint64_t samples;
};

void time_range_init(struct time_range *range);
// `time` is below 2^63.
void time_range_add(struct time_range *range, uint64_t time);
void time_range_report(const struct time_range *range, struct diagnostics *diagnostics);

static inline struct time_span time_range_span(const struct time_range *range)
{
    return range->largest.span;
}
