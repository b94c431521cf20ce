// One recording's rows of `sums`, `details` and `recordings`.
#pragma once

#include "fleet/local_sums.h"

// Set the first six fields, and leave the rest zero.
struct push_rows {
    const struct keyed_tree *keyed;
    const struct local_sums *local;
    int64_t id;
    bool keeps_arguments;
    const struct sort_pair *first, *end; // its part of local->by_recording

    const char *fingerprint;
    uint64_t recorded_at, day;
    struct content_key content;
    struct text sums, details, recording;
    uint64_t samples; // but for the waits
    bool is_imported;

    unsigned times_forgotten;
    const char **event_names; // by the event's index
    struct string_pool strings;
};

bool push_rows_make(struct push_rows *rows, struct error *err);
// Makes them again, under a content that follows from the one that was forgotten.
bool push_rows_rekey(struct push_rows *rows, struct error *err);
void push_rows_deinit(struct push_rows *rows);
