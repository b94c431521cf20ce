// Numbers events, machines, threads, comms and DSOs at first use, in perf's order, and writes
// their rows. Ids count from 1. The functions that give one give 0 on failure.
#pragma once

#include "machine/machines.h"
#include "tables/row_writing.h"

enum {
    RECORDING_ID = 1, // an export has one recording
};

struct catalog_event {
    const struct event *event;
    uint64_t samples, period;
};

// Ids by the index of what they stand for; 0, or past the end, until that is numbered.
struct id_map {
    VECTOR(uint32_t) ids;
};

static inline uint32_t id_at(const struct id_map *map, size_t index)
{
    return LIKELY(index < map->ids.count) ? map->ids.items[index] : 0;
}

struct catalog_machine {
    uint32_t id;
    struct id_map thread_ids, comm_ids;
};

struct actor_ids {
    uint32_t machine, thread;
    uint32_t comm; // the process's name, or 0 if the process is unknown
};

// Set the first two fields, and leave the rest zero.
struct catalog {
    struct row_sink *sink;
    struct machines *machines;

    struct id_map event_ids, dso_ids;
    VECTOR(struct catalog_machine) by_machine; // by the machine's index
    VECTOR(struct catalog_event) events;       // by id - 1
    VECTOR(struct dso *) dsos;                 // by id - 1
    uint32_t machine_count, thread_count, comm_count, comm_thread_count;
};

uint32_t catalog_add_event(struct catalog *catalog, const struct event *event, struct error *err);

static inline uint32_t catalog_event(struct catalog *catalog, const struct event *event,
                                     struct error *err)
{
    uint32_t id = id_at(&catalog->event_ids, event->index);
    return LIKELY(id) ? id : catalog_add_event(catalog, event, err);
}

uint32_t catalog_machine(struct catalog *catalog, const struct machine *machine, struct error *err);
uint32_t catalog_dso(struct catalog *catalog, struct dso *dso, struct error *err);

// Numbers the machine, the thread, its process and their present names.
bool catalog_actor(struct catalog *catalog, struct actor actor, struct actor_ids *ids,
                   struct error *err);

void catalog_deinit(struct catalog *catalog);
