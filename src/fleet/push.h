// Stores a database's recordings. Each write can be repeated, and a recording's own row comes last,
// so a push that is cut short leaves nothing that a query sees.
#pragma once

#include "fleet/server.h"

struct push_outcome {
    size_t stored;
    size_t repeated;           // these were there, and keep their labels
    size_t differing;          // these too, but from another export, whose names they keep
    size_t stacks, new_stacks; // of those that were stored
    bool lacks_details;        // as the server has no table for them yet
    bool blames_server;        // for the failure, which the next database would meet as well
};

// Nothing is stored of a database that is damaged.
bool fleet_push(struct server *server, const char *path, bool keeps_arguments,
                struct push_outcome *outcome, struct error *err);
