// Numbers events, machines, threads, comms and DSOs at first use, in perf's order, and writes
// their rows. Ids count from 1. The functions that give one give 0 on failure.
#pragma once

#include "machine/machines.h"
#include "rows/rows.h"

enum {
    RECORDING_ID = 1, // an export has one recording
};

struct catalog_event {
    const struct event *event;
    uint64_t samples, period;
};

// Set the first two fields, and leave the rest zero.
struct catalog {
    struct row_sink *sink;
    struct machines *machines;

    VECTOR(uint32_t) event_ids;          // by the event's index
    VECTOR(struct catalog_event) events; // by id - 1
    VECTOR(struct dso *) dsos;           // by id - 1
    uint32_t machine_count, thread_count, comm_count, comm_thread_count;
};

uint32_t catalog_add_event(struct catalog *catalog, const struct event *event, struct error *err);

static inline uint32_t catalog_event(struct catalog *catalog, const struct event *event,
                                     struct error *err)
{
    if (LIKELY(event->index < catalog->event_ids.count && catalog->event_ids.items[event->index]))
        return catalog->event_ids.items[event->index];
    return catalog_add_event(catalog, event, err);
}

uint32_t catalog_machine(struct catalog *catalog, struct machine *machine, struct error *err);
uint32_t catalog_dso(struct catalog *catalog, struct dso *dso, struct error *err);

// Numbers the machine, the thread, its process and their present names. *comm_id is the process's
// name, or 0 if the process is unknown.
bool catalog_actor(struct catalog *catalog, struct actor actor, uint32_t *comm_id,
                   struct error *err);

void catalog_deinit(struct catalog *catalog);
