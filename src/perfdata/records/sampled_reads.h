// Sampled reads (`-e '{a,b}:S'`): each sample carries the running totals of a group of counters,
// and stands for one sample of every counter that has advanced since it was last read.
#pragma once

#include "perfdata/records/events.h"

// All zeros is the state before the first sample.
struct sampled_reads {
    // An inherited counter has a total for each thread.
    struct hash_table total_by_thread;
    struct arena totals;
};

// Walks the counters of one sample.
struct counter_walk {
    struct cursor counters;
    uint64_t format;
    int32_t tid;
};

struct counter_advance {
    struct event_source *source; // NULL for an id that the recording does not list
    uint64_t amount;
};

// Without ids the counters cannot be told apart, and the sample stands for itself.
static inline bool event_has_sampled_reads(const struct event *event)
{
    return event->sample_type & PERF_SAMPLE_READ && event->read_format & PERF_FORMAT_ID;
}

struct counter_walk counter_walk_begin(struct cursor counters, const struct event *leader,
                                       int32_t tid);

// To be called while counters are left. False when memory runs out.
bool sampled_reads_next(struct sampled_reads *reads, const struct events *events,
                        struct counter_walk *walk, struct counter_advance *advance);

void sampled_reads_deinit(struct sampled_reads *reads);
