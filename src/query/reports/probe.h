// Lines for /sys/kernel/tracing/uprobe_events, from the rows of probe.sql.
#pragma once

#include "query/formats/output.h"
#include "query/store.h"

// The length of the name in NAME+OFFSET, or all of `operand` if it ends in no number.
size_t probe_split(const char *operand, uint64_t *offset);

// Writes a line for each function that can have one, and a note for each other. It is a failure,
// which is left in the rows, if there is no line.
void write_probes(struct rows *rows, uint64_t offset, struct output *output);
