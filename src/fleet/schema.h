// The fleet's tables on one node: making them, checking their version, and freeing what expired or
// was forgotten.
#pragma once

#include "fleet/statement.h"

#define KEEP_DAYS_AS_BEFORE UINT64_MAX
#define TABLES_ARE_OLDER \
    "its tables are those of an earlier release; run cpfleet init against each node"

struct fleet_settings {
    uint64_t serial;
    uint64_t keep_days; // 0 for ever
    uint64_t kept_from; // seconds since 1970; no query sees a recording that is older
    char cluster[sizeof((struct single_row){0}.string)]; // empty for a single node
    bool has_all_tables;                                 // and not only those of the first release
};

// For a FROM: each recording once, but for those that are forgotten.
const char *fleet_recordings_table(const struct fleet_settings *settings);

// Fails if the tables are missing or of another version, or the cluster has replicas.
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
