// Keeps the code of all jitdumps at the time of the records.
#pragma once

#include "symbols/jit/jit_code.h"

// All zeros is a clock without dumps.
struct jit_clock {
    VECTOR(struct jit_timeline *) changing; // those with changes still to come
    uint64_t next_change;
    uint32_t epoch; // rises whenever a name may have changed
};

// As jit_code_add_dump.
bool jit_clock_add_dump(struct jit_clock *clock, struct jit_code *code, const char *path,
                        uint64_t inode, struct error *err);

bool jit_clock_apply_changes(struct jit_clock *clock, uint64_t time, struct error *err);

static inline bool jit_clock_advance(struct jit_clock *clock, uint64_t time, struct error *err)
{
    return LIKELY(time < clock->next_change) || jit_clock_apply_changes(clock, time, err);
}

void jit_clock_deinit(struct jit_clock *clock);
