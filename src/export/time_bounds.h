// When a recording starts and ends. No recording pauses for a year, so samples' times that lie so
// far from most others are damaged, and stay out.
#pragma once

#include "base/diagnostics.h"

// `first` is greater if nothing has a time.
struct time_bounds {
    uint64_t first, last;
};

struct time_cluster {
    struct time_bounds bounds;
    uint64_t samples;
};

struct recording_times {
    struct time_cluster largest;
    struct time_cluster rival; // it takes over if the first samples were the damaged ones
    uint64_t samples;
    struct time_bounds others; // of the switches, the waits and the spans
    uint64_t last_record;      // of any other kind
};

void recording_times_init(struct recording_times *times);
// `time` is below 2^63.
void recording_times_add_sample(struct recording_times *times, uint64_t time);
void recording_times_report(const struct recording_times *times, struct diagnostics *diagnostics);

static inline struct time_bounds time_bounds_join(struct time_bounds a, struct time_bounds b)
{
    return (struct time_bounds){min_u64(a.first, b.first), max_u64(a.last, b.last)};
}

static inline void recording_times_cover(struct recording_times *times, uint64_t from, uint64_t to)
{
    times->others = time_bounds_join(times->others, (struct time_bounds){from, to});
}

static inline struct time_bounds bounds_of_samples(const struct recording_times *times)
{
    return times->largest.bounds;
}

// So far.
static inline struct time_bounds bounds_of_recording(const struct recording_times *times)
{
    return time_bounds_join(times->largest.bounds, times->others);
}

// Where the waits and spans end that are still open after the last record.
static inline uint64_t end_of_open_rows(const struct recording_times *times)
{
    return max_u64(bounds_of_recording(times).last, times->last_record);
}
