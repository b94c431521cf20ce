// Appends one table's rows from input after input, as its entry in copied_tables.c says.
#pragma once

#include "base/containers/hash_table.h"
#include "merge/copied_tables.h"

struct copier {
    const struct copied_table *described;
    struct row_batch batch;
    int64_t last_id;
    struct hash_table givers; // of a shared table's rows
};

void copier_init(struct copier *copier, const struct copied_table *described, struct row_sink *sink,
                 struct workers *workers);
void copier_deinit(struct copier *copier);

bool copier_copy(struct copier *copier, struct merge_input *input, struct error *err);
bool copier_finish(struct copier *copier, struct error *err);
