// Appends one table's rows from input after input, with new ids wherever the schema has a foreign
// key. A row is left out if one that it refers to is.
#pragma once

#include "base/containers/hash_table.h"
#include "merge/input.h"

struct copied_table {
    enum table table;
    bool only_integers;  // and no NULL: the fast way for many rows
    bool names_machines; // it is copied before the DSOs, and the others after the call tree
    // Inputs share the row of the first reference, so only the first to give rows for it counts;
    // with `shared_by`, the first for each text in that column.
    bool is_shared;
    const char *shared_by;
};

// A table comes after those that it refers to. A merge makes the others anew.
extern const struct copied_table copied_tables[];
extern const size_t copied_table_count;

// Its owner sets the first two fields, finishes the batch, and frees it and the givers.
struct copier {
    const struct copied_table *described;
    struct row_batch batch;
    int64_t last_id;
    struct hash_table givers; // of a shared table's rows
};

bool copier_copy(struct copier *copier, struct merge_input *input, struct error *err);
