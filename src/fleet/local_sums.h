// A database's cost by recording, event, process name and stack, counted as its reports count it.
#pragma once

#include "base/containers/sort.h"
#include "fleet/keyed_tree.h"

struct local_event {
    const char *name, *unit;
    int64_t id; // in the database; 0 for the time that threads waited
};

struct local_sum {
    uint32_t event; // its index
    uint32_t stack;
    const char *process; // pooled
    struct cost cost;
};

// All zeros to begin with; needs a deinit even after a failure.
struct local_sums {
    VECTOR(struct local_event) events; // in the database's order
    VECTOR(struct local_sum) list;
    VECTOR(struct sort_pair) by_recording; // its id, and an index of the list; then by event
    struct string_pool strings;
};

// Adds the stacks of one frame that it needs to the tree. Fails if the sums are not those stated.
bool local_sums_count(struct local_sums *sums, struct keyed_tree *keyed, struct error *err);
void local_sums_deinit(struct local_sums *sums);
