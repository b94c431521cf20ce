// What some samples carry beyond their stack: a data address, named fields and a branch stack.
#pragma once

#include "perfdata/records/sample_fields.h"
#include "stacks/frames.h"

enum {
    BRANCH_COLUMNS = 10,
};

// Set the first three fields, `branches` as any row batch, and leave the rest zero.
struct sample_details {
    struct frames *frames;
    struct field_decoder *decoder;
    struct row_batch branches;
    int64_t last_field_id, last_branch_id;
};

// `record` is a sample with extras. Names its address in *target, where the event has one.
bool sample_details_write(struct sample_details *details, const struct record *record,
                          struct actor actor, int64_t sample_id, struct place *target,
                          struct error *err);
