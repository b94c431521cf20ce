// Two random recordings with samples and waits, merged into one database, and the plain list of
// what is in them.
#pragma once

#include "base/containers/vector.h"
#include "support/random.h"
#include "support/scratch.h"

enum {
    MODEL_DEPTH = 6,
    MODEL_TICK = 1000000, // all happens at whole milliseconds, so that boundaries are hit
};

// Recording R is of host hR, and has the label side=sR. Process 10 forks 20.
struct model_item {
    int recording, pid, tid, cpu;
    const char *process, *thread;
    const char *state;               // "running" for a sample
    int64_t time, duration;          // from the recording's start
    int64_t period;                  // a wait's is its duration
    size_t depth;                    // 0 for a wait with no stack
    const char *frames[MODEL_DEPTH]; // outermost first; the kernel's start with k
};

struct slice_model {
    VECTOR(struct model_item) items;
};

void slice_model_export(struct slice_model *model, struct scratch *scratch, struct random *random,
                        const char *database);
