// A sample's stack as a list of addresses, leaf first, from whichever of the three sources its
// event recorded: the kernel's chain, the branch stack (LBR), or a copy of the stack (DWARF).
#pragma once

#include "stacks/frames.h"

#include <linux/perf_event.h>

// Stands, as in perf, for a caller whose return address lies beyond the copy of the stack.
#define UNKNOWN_CALLER UINT64_MAX

enum chain_cut {
    CUT_NOT,
    CUT_BY_KERNEL,
    CUT_ASTRAY, // by the kernel too, but after it had left the real stack
    CUT_BY_UNWINDER,
    CUT_AT_UNKNOWN_CALLER, // by the unwinder too; the outermost address is UNKNOWN_CALLER
    CUT_BY_OPTION,
    CUT_CAUSE_COUNT,
};

struct chain {
    VECTOR(struct code_address) addresses;
    enum chain_cut cut;
    bool enters_guest;

    // The length at which the kernel stops a chain, unless the event states it. A recording seldom
    // does, so it is the default until a longer chain shows that it was raised.
    uint32_t kernel_limit;
    struct chain_limit known;
};

void chain_init(struct chain *chain, struct chain_limit known);
void chain_deinit(struct chain *chain);

static inline bool has_stack_copy(const struct record *record)
{
    const uint64_t both = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    return (record->event->sample_type & both) == both;
}

static inline bool has_call_branches(const struct record *record)
{
    return record->event->sample_type & PERF_SAMPLE_BRANCH_STACK &&
           record->event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

bool chain_collect(struct chain *chain, struct frames *frames, const struct record *record,
                   struct actor actor, struct error *err);
