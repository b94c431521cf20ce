// Finds the programs whose recorded chains mostly break off, and warns of them.
#pragma once

#include "export/core.h"

struct program_chains {
    const char *name;
    uint64_t count, broken;
};

// All zeros is no samples.
struct broken_stacks {
    VECTOR(struct program_chains) by_comm; // by the id of a process's name
};

void broken_stacks_deinit(struct broken_stacks *stacks);

// Makes room for the sample's process.
bool broken_stacks_meet(struct broken_stacks *stacks, const struct export_core *core,
                        const struct resolved_sample *sample, struct error *err);

static inline bool broken_stacks_add(struct broken_stacks *stacks, const struct export_core *core,
                                     const struct resolved_sample *sample, struct error *err)
{
    uint32_t id = sample->ids.comm;
    if (sample->stack.user_chain == USER_CHAIN_NONE)
        return true;
    if (UNLIKELY(id >= stacks->by_comm.count || !stacks->by_comm.items[id].name) &&
        !broken_stacks_meet(stacks, core, sample, err))
        return false;
    stacks->by_comm.items[id].count++;
    stacks->by_comm.items[id].broken += sample->stack.user_chain == USER_CHAIN_BROKEN;
    return true;
}

// Call it once, after the last sample.
void broken_stacks_report(struct broken_stacks *stacks, struct diagnostics *diagnostics);
