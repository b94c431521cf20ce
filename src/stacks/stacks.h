// Turns a sample into its stack: a list of frames, or the slot of a list that was given before.
#pragma once

#include "stacks/chain_cache.h"
#include "stacks/frames.h"
#include "stacks/ready_chains.h"

struct frame_list {
    const uint32_t *items; // outermost first
    size_t count;
};

struct stacks {
    struct frames *frames;

    struct chain chain;
    VECTOR(uint32_t) path;       // room for [truncated], then the frames at hand, outermost first
    uint16_t uncertain_callers;  // among them
    uint32_t skipped, truncated; // the frames of those marks, once there are any
    size_t last_restored, last_gap; // the innermost of each, by its position in `path`, or 0
    struct chain_cache cache;
    struct ready_chains ready; // for the batch at hand
};

// Deinit it after a failure too.
bool stacks_init(struct stacks *stacks, struct frames *frames, const struct recording *recording,
                 struct error *err);
void stacks_deinit(struct stacks *stacks);

// `own` is the place of the sample's ip. `new_frames` is empty unless the stack is new to its slot,
// and is valid until the next call.
bool stacks_resolve(struct stacks *stacks, const struct record *record, struct actor actor,
                    const struct place *own, struct stack *stack, struct frame_list *new_frames,
                    struct error *err);
