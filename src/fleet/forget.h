// Removes recordings. All commands miss them at once, and each node frees its own rows.
#pragma once

#include "fleet/selection.h"

// Set the first two fields, and leave the rest zero.
struct fleet_forget {
    struct server *server;
    const struct fleet_filters *filters;
    size_t count;      // that are forgotten, even if freeing their rows then failed
    bool needs_expire; // other nodes may have rows of them
};

// It is an error if nothing is selected.
bool fleet_forget(struct fleet_forget *forget, struct error *err);
