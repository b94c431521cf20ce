// The value of --time: ranges whose ends may depend on the recording to which they are applied.
//
// A range is START,STOP, where either may be left out, and more follow after blanks. An end is
// seconds on the samples' clock or since 1970, a time on the wall clock, or +DURATION. That counts
// from the recording's start, but as a STOP from a START of another kind. Or the ranges are parts
// of the recording: 10%/2 is its second tenth, and 0%-10%,30%-40% are two.
#pragma once

#include "base/containers/vector.h"
#include "base/error.h"
#include "query/select/clock_time.h"

struct recording_clock {
    struct interval span; // from its start to its end
    bool has_wall_clock;
    int64_t wall_clock_offset;
};

// All zeros is an empty list.
struct time_ranges {
    VECTOR(struct time_range) list;
    const char *typed;
};

// What is malformed is a usage error.
bool time_ranges_parse(struct time_ranges *ranges, const char *value, struct error *err);
void time_ranges_deinit(struct time_ranges *ranges);

bool time_ranges_need_wall_clock(const struct time_ranges *ranges,
                                 const struct recording_clock *recording);

// Gives range number `index` on the samples' clock; it is empty if `first` is greater. Sets
// `*is_ambiguous` if the recording has a local time twice. One that runs backwards is a usage
// error.
bool time_ranges_apply(const struct time_ranges *ranges, size_t index,
                       const struct recording_clock *recording, struct interval *window,
                       bool *is_ambiguous, struct error *err);
