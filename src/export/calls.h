// Estimates calls from samples, for perf's viewer: consecutive samples of a thread that share a
// node of the call tree make one call. A sample lasts until its thread's next one, but a clock's
// sample no longer than its period. Only each thread's open calls are kept.
// [skipped] is no call, and the one under it has no parent.
#pragma once

#include "export/core.h"

struct calls {
    const struct stacks *stacks;
    const struct call_tree *tree;
    struct row_batch rows;
    VECTOR(struct thread_calls *) threads; // by thread id
    VECTOR(uint32_t) entered;
    int64_t last_id;
};

void calls_init(struct calls *calls, struct export_core *core);
void calls_deinit(struct calls *calls);

bool calls_add_sample(struct calls *calls, int64_t id, const struct resolved_sample *sample,
                      struct error *err);
// Ends the calls that are still open.
bool calls_finish(struct calls *calls, struct error *err);
