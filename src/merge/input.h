// One input of a merge: a database of any format, and what has become of its ids so far.
#pragma once

#include "base/text.h"
#include "merge/id_mapping.h"
#include "sqlite/connection.h"
#include "store/store.h"
#include "tables/row_writing.h"

// Set the first three fields, and leave the rest zero.
struct merge_input {
    const struct store *store;
    uint32_t number;   // among the inputs, from 1
    bool keeps_labels; // it is the database that the others are appended to

    size_t kept, left_out; // recordings
    bool lacks_fingerprints;
    struct id_mapping ids[TABLE_COUNT];
    VECTOR(uint32_t) recordings; // by id, less one: the merged one, even for one that is left out
};

void merge_input_deinit(struct merge_input *input);

// Starts a query. The format is that of sqlite3_mprintf.
struct rows merge_input_rows(const struct merge_input *input, struct error *err, const char *format,
                             ...);

// Fails the rows, as those of a damaged database.
bool merge_input_fail_damaged(struct rows *rows, const char *cause);

// The new id for a column's value, which refers to `table`. If there is none, the rows fail.
int64_t merge_input_refer(const struct merge_input *input, struct rows *rows, int column,
                          enum table table);

// Notes the new id of a shared table's row, whose own id is in column 0. A `new_id` of 0 is a
// failure that has been reported.
void merge_input_share(struct merge_input *input, struct rows *rows, enum table table,
                       uint32_t new_id);
