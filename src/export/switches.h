// The rows of `context_switches`, by perf's rules.
#pragma once

#include "catalog/catalog.h"

enum {
    SWITCH_COLUMNS = 9,
};

// Set `catalog`, and `rows` as any row batch.
struct switches {
    struct catalog *catalog;
    struct row_batch rows;
    int64_t last_id;
};

bool switches_add(struct switches *switches, const struct record *record, struct error *err);
