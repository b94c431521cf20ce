// The costs of filtered samples, counted in memory: recount.sql gives the same, but takes ten times
// as long. They go into temporary tables like the exporter's roll-ups, so a report's query is the
// same either way.
#pragma once

#include "query/select/selection.h"

// The tables that may be large, which stay empty unless they are asked for.
enum {
    RECOUNT_PATHS = 1,
    RECOUNT_EDGES = 2,
};

// Makes the tables in `target`, with names that start with `prefix`.
bool recount(const struct selection *selection, unsigned large_tables, const struct store *target,
             const char *prefix, struct error *err);
