// The rows of `processes`. A process is a main thread of the machines' tables, so a pid that is
// used again is another process; this adds who forked it, and when it began and ended.
#pragma once

#include "export/core.h"

// Set the first field, and leave the rest zero.
struct processes {
    struct export_core *core;
    VECTOR(struct lives) by_machine;
};

// Takes any record that the machines have applied.
bool processes_add(struct processes *processes, const struct record *record, struct error *err);
bool processes_finish(struct processes *processes, struct error *err);
void processes_deinit(struct processes *processes);
