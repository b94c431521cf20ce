// perf's -F reaches every event, and would keep only some of a tracepoint's. So the rate goes into
// the terms of those events that are sampled.
#pragma once

#include "base/text.h"

// All zeros to begin with.
struct event_kinds {
    bool has_sampled;
    bool has_traced; // each of whose occurrences is recorded
};

// Appends `list`, which is what perf's -e takes. A rate that an event states itself stays.
void append_with_rates(struct text *rated, const char *list, uint64_t frequency,
                       struct event_kinds *kinds);
