// The rows of `samples`, and what some samples carry beyond their stack: a data address, named
// fields and a branch stack.
#pragma once

#include "export/sample_queue.h"
#include "perfdata/records/sample_fields.h"

struct samples {
    struct frames *frames;
    struct field_decoder *decoder;
    struct row_batch branches;
    int64_t last_field_id, last_branch_id;
    struct sample_queue queue;
};

// Deinit it after a failure too.
bool samples_init(struct samples *samples, struct export_core *core, struct error *err);
void samples_deinit(struct samples *samples);

bool samples_add(struct samples *samples, int64_t id, struct resolved_sample *sample,
                 struct error *err);
bool samples_finish(struct samples *samples, struct error *err);
