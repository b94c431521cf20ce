// Estimates calls from samples, for perf's viewer: consecutive samples of a thread that share a
// node of the call tree make one call. A sample lasts until its thread's next one, but a clock's
// sample no longer than its period. Only each thread's open calls are kept.
#pragma once

#include "calltree/call_tree.h"
#include "rows/rows.h"

struct call_sample {
    int64_t id;
    uint32_t thread_id, comm_id, path;
    uint64_t time;
    uint64_t duration; // 0 unless the event is a clock
};

// Set `tree` and the first four fields of `rows`, and leave the rest zero.
struct calls {
    const struct call_tree *tree;
    struct row_batch rows;
    VECTOR(struct thread_calls *) threads; // by thread id
    VECTOR(uint32_t) entered;
    int64_t last_id;
};

enum {
    CALL_COLUMNS = 14,
};

bool calls_add_sample(struct calls *calls, const struct call_sample *sample, struct error *err);
// Ends the calls that are still open.
bool calls_finish(struct calls *calls, struct error *err);
void calls_deinit(struct calls *calls);
