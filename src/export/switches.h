// The rows of `context_switches`, by perf's rules.
#pragma once

#include "export/core.h"

struct switches {
    struct catalog *catalog;
    struct row_batch rows;
    int64_t last_id;
};

void switches_init(struct switches *switches, struct export_core *core);
void switches_deinit(struct switches *switches);

// Sets `own_ids` to those of the record's own thread, or to zeros if it was never named.
bool switches_add(struct switches *switches, const struct record *record, struct actor_ids *own_ids,
                  struct error *err);
bool switches_finish(struct switches *switches, struct error *err);
