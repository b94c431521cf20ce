// The events of a merged database: those of one name and unit are one.
#pragma once

#include "base/diagnostics.h"
#include "calltree/tallies.h"
#include "merge/source.h"

struct merged_event {
    const char *name, *unit;
    int64_t position;
    uint32_t last_source; // a recording may have an event twice, and those stay apart
    size_t recording_count;
    int64_t recording_id, frequency, interval; // 0 unless all its recordings agree
    struct cell precise;
    struct cost cost;
};

// Set the first two fields, and leave the rest zero.
struct merged_events {
    struct row_sink *sink;
    struct diagnostics *remarks;

    VECTOR(struct merged_event) list; // by id, less one
    struct hash_table by_name;
    struct arena strings;
};

void merged_events_deinit(struct merged_events *events);

// Leaves the costs to the caller.
bool merged_events_add(struct merged_events *events, struct source *source, struct error *err);
void merged_event_add_recording(struct merged_event *event, int64_t recording_id, int64_t frequency,
                                int64_t interval);
bool merged_events_write(const struct merged_events *events, struct error *err);
