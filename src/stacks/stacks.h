// Finds each sample's leaf in the call tree, and counts the sample there.
#pragma once

#include "stacks/chain_cache.h"

struct stacks {
    struct frames *frames;
    struct counted_tree counted;
    uint64_t cut_samples[CUT_CAUSE_COUNT];

    struct chain chain;
    VECTOR(uint32_t) path; // room for [truncated], then the frames at hand, outermost first
    struct chain_cache cache;
};

// Deinit it after a failure too.
bool stacks_init(struct stacks *stacks, struct frames *frames, struct error *err);
void stacks_deinit(struct stacks *stacks);

// `own` is the place of the sample's ip. *path is 0 for a sample with no stack.
bool stacks_add_sample(struct stacks *stacks, const struct record *record, struct actor actor,
                       uint32_t event_id, const struct place *own, uint32_t *path,
                       struct error *err);

// Adds the cut stacks, by cause.
void stacks_report(const struct stacks *stacks, struct diagnostics *diagnostics);
