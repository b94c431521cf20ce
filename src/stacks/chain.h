// A sample's stack as a list of addresses, leaf first, from whichever of the three sources its
// event recorded: the kernel's chain, the branch stack (LBR), or a copy of the stack (DWARF).
#pragma once

#include "stacks/traits.h"

#include <linux/perf_event.h>

enum {
    WORDS_PER_BRANCH = 3, // from, to, flags
    DEFAULT_KERNEL_LIMIT = 127,
    DEFERRED_LIMIT = 510, // of a user part; it is what fits in the kernel's 4 KiB for it
};

enum chain_cut {
    CUT_NOT,
    CUT_BY_KERNEL,
    CUT_ASTRAY, // by the kernel too, but after it had left the real stack
    CUT_BY_UNWINDER,
    CUT_AT_DEFERRED_LIMIT,
    CUT_NO_USER_PART, // it was deferred, and never came
    CUT_AT_OFF_CPU_LIMIT,
    CUT_BROKEN, // it ends in a function without a frame, or in garbage
    CUT_IN_JAVA,
    CUT_UNREADABLE, // it ends in a frame, which the kernel could not read
    CUT_AT_RETURN_PROBE,
    CUT_IN_BRANCH_STACK,
    CUT_BY_OPTION,
    CUT_CAUSE_COUNT,
};

// How the kernel fared in following a task's frame pointers.
enum user_chain {
    USER_CHAIN_NONE,
    USER_CHAIN_PLAUSIBLE,
    USER_CHAIN_BROKEN,
};

enum link_source {
    LINK_NONE,
    LINK_SAMPLED, // if the event asks for the register
    LINK_IN_CHAIN,
};

// What a chain comes to depends on no other sample's.
struct chain {
    VECTOR(struct code_address) addresses, mended; // the second is for repair.c
    VECTOR(struct hidden_caller) restored;
    enum chain_cut cut;
    enum user_chain user_chain;
    struct walk_end unwound; // with CUT_BY_UNWINDER
    bool enters_guest;

    struct chain_limit known;
    enum link_source link_source;
    bool probes_have_callers; // the kernel adds the caller of a probed prologue
    struct judge judge;
    void *cache_memory;
};

// `judge` lacks its caches. False when memory runs out. Deinit it then too.
bool chain_init(struct chain *chain, struct judge judge, const struct recording *recording);
void chain_deinit(struct chain *chain);

// For the addresses of one sample.
static inline struct judge *chain_judge(struct chain *chain, struct actor actor, struct error *err)
{
    chain->judge.actor = actor;
    chain->judge.err = err;
    return &chain->judge;
}

// The count of addresses if there is none.
size_t chain_first_user_address(const struct chain *chain);

// Only such a chain is corrected. simpleperf has unwound its own.
static inline bool chain_is_from_hosts_kernel(const struct chain *chain,
                                              const struct record *record)
{
    return !chain->enters_guest && !record->event->by_simpleperf;
}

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
