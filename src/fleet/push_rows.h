// One recording's rows of `sums` and of `recordings`.
#pragma once

#include "fleet/local_sums.h"

// Set the first five fields, and leave the rest zero.
struct push_rows {
    const struct keyed_tree *keyed;
    const struct local_sums *local;
    int64_t id;
    const struct sort_pair *first, *end; // its part of local->by_recording

    const char *fingerprint;
    uint64_t recorded_at, day;
    struct content_key content;
    struct text sums, recording;
};

bool push_rows_make(struct push_rows *rows, struct error *err);
void push_rows_deinit(struct push_rows *rows);
