// The fleet's tables on one node: making them, checking their version, and freeing what expired.
#pragma once

#include "fleet/statement.h"

#define KEEP_DAYS_AS_BEFORE UINT64_MAX

struct fleet_settings {
    uint64_t serial;
    uint64_t keep_days; // 0 for ever
    uint64_t kept_from; // seconds since 1970; no query sees a recording that is older
    char cluster[sizeof((struct single_row){0}.string)]; // empty for a single node
};

// Fails if the tables are missing, or of another version.
bool fleet_read_settings(struct server *server, struct fleet_settings *settings, struct error *err);

// Set the first three fields. `cluster` is empty for a single node.
struct fleet_init {
    struct server *server;
    const char *cluster;
    uint64_t keep_days;
    bool needs_expire; // the server is too old to free old rows by itself
};

// These retry, and may be repeated.
bool fleet_init(struct fleet_init *init, struct error *err);
bool fleet_expire(struct server *server, struct error *err);
