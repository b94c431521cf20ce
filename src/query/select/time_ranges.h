// The value of --time: ranges whose ends may depend on the recording to which they are applied.
//
// A range is START,STOP, where either may be left out, and more follow after blanks. An end is
// seconds on the samples' clock, +DURATION from the recording's start, or a time on the wall clock.
// Or the ranges are parts of the recording: 10%/2 is its second tenth, and 0%-10%,30%-40% are two.
#pragma once

#include "base/containers/vector.h"
#include "base/error.h"
#include "query/select/clock_time.h"

// Inclusive.
struct interval {
    int64_t first, last;
};

struct recording_clock {
    struct interval span; // of its samples
    bool has_wall_clock;
    int64_t wall_clock_offset;
};

// All zeros is an empty list.
struct time_ranges {
    VECTOR(struct time_range) list;
    bool needs_wall_clock;
};

// What is malformed is a usage error.
bool time_ranges_parse(struct time_ranges *ranges, const char *value, struct error *err);
void time_ranges_deinit(struct time_ranges *ranges);

// Range number `index` on the samples' clock. It is empty if `first` is greater.
struct interval time_ranges_apply(const struct time_ranges *ranges, size_t index,
                                  const struct recording_clock *recording);
