// The events of a merged database: those of one name and unit are one.
#pragma once

#include "base/containers/hash_table.h"
#include "base/diagnostics.h"
#include "merge/input.h"
#include "tables/recording_rows.h"

// Set the first two fields, and leave the rest zero.
struct merged_events {
    struct recording_rows *rows;
    struct diagnostics *remarks;

    VECTOR(uint32_t) last_inputs; // by id, less one: a recording's twin events stay apart
    struct hash_table by_name;
};

void merged_events_deinit(struct merged_events *events);

// Adds the input's events, and writes the parts of the recordings that are kept.
bool merged_events_add(struct merged_events *events, struct merge_input *input, struct error *err);
