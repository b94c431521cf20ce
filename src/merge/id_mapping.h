// What the ids of one input's table become in the merged database. All zeros is an empty map.
#pragma once

#include "base/containers/vector.h"

enum {
    ID_LEFT_OUT = -1, // the row belongs to a recording that the database has already
    ID_UNKNOWN = -2,  // the input has no such row
};

// Consecutive ids that stay consecutive, or are all left out. So a table that is copied takes a run
// for each recording at most, whatever its size.
struct id_run {
    int64_t first, last, new_first;
};

static inline int64_t id_run_find(const struct id_run *run, int64_t id)
{
    return run->new_first == ID_LEFT_OUT ? ID_LEFT_OUT : run->new_first + (id - run->first);
}

struct id_mapping {
    VECTOR(uint32_t) shared; // for a table whose rows inputs share; from id 1 on, with no gap
    VECTOR(struct id_run) runs;
};

// For a copied table, whose ids come in ascending order. False when memory runs out.
static inline bool id_mapping_add(struct id_mapping *map, int64_t id, int64_t new_id)
{
    if (map->runs.count) {
        struct id_run *run = &map->runs.items[map->runs.count - 1];
        if (run->last == id - 1 && new_id == id_run_find(run, id)) {
            run->last = id;
            return true;
        }
    }
    return vector_push(&map->runs, (struct id_run){id, id, new_id});
}

// Id 0, which stands for "unknown", stays.
static inline int64_t id_mapping_find(const struct id_mapping *map, int64_t id)
{
    if (!id)
        return 0;
    if ((uint64_t)id - 1 < map->shared.count)
        return map->shared.items[id - 1];
    for (size_t low = 0, high = map->runs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct id_run *run = &map->runs.items[middle];
        if (id < run->first)
            high = middle;
        else if (id > run->last)
            low = middle + 1;
        else
            return id_run_find(run, id);
    }
    return ID_UNKNOWN;
}

static inline void id_mapping_deinit(struct id_mapping *map)
{
    vector_free(&map->shared);
    vector_free(&map->runs);
}
