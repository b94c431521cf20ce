// The events of a recording, and the ids by which a record tells which of them it belongs to.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "base/error.h"
#include "perfdata/format.h"
#include "perfdata/recording.h"

// An event, with what only the reader needs to know of it.
struct event_state {
    struct event event;
    bool inherit, exclude_user;
    bool has_extras;
    bool has_recorded_name;
    bool sampled; // a sample has been delivered, so the name and the unit are final
    const char *recorded_unit;
    double scale;          // of a period, into the recorded unit
    size_t time_in_sample; // a byte offset
    size_t trailer_size;   // of the other records of the kernel
};

// What an id stands for: an event as it was opened on one CPU or for one thread.
struct event_source {
    struct event_state *state;
    int32_t guest_pid;
    uint64_t counter; // its last sampled read
};

// A raw record's `source` is an index into `sources`, where 0 is the first event without an id.
#define NO_SOURCE UINT32_MAX

// All zeros is an empty table.
struct events {
    VECTOR(struct event *) list;
    VECTOR(struct event_source) sources;
    struct hash_table source_by_id;
    bool ids_matter; // there are several events, or guests
    struct arena memory;
};

// `attr` is a perf_event_attr of any length, and `ids` its 64-bit ids. `name` is for messages.
bool events_add(struct events *events, struct cursor attr, struct cursor ids, const char *name,
                struct error *err);
bool events_add_ids(struct events *events, struct event_state *state, struct cursor ids,
                    const char *name, struct error *err);
void events_deinit(struct events *events);

static inline struct event_state *events_at(const struct events *events, size_t index)
{
    return (struct event_state *)events->list.items[index];
}

// NULL for an unknown id.
struct event_source *events_find_source(const struct events *events, uint64_t id);

// Sets the source and the time of one of the kernel's records. The time is 0 if it has none, and
// TIME_LAST for a sample with a made-up one.
void events_identify(const struct events *events, struct raw_record *record);

// These give false when memory runs out, and do nothing once the event has been sampled.
bool events_rename(struct events *events, struct event_state *state, const char *name);
// To be called after a change to the recorded unit or the scale.
bool events_update_unit(struct events *events, struct event_state *state);
