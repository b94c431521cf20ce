// Which function lives at which address as time passes: a replay of a process's jitdump files.
#pragma once

#include "base/containers/range_map.h"
#include "symbols/jit/jitdump.h"

// All zeros is an empty timeline. It borrows the functions. The changes give false when memory
// runs out.
struct jit_timeline {
    VECTOR(struct jit_function *) schedule; // in time order from `next` on
    size_t next;
    struct range_map live;
    struct range_map contested; // held different functions, at times that are not known
};

// For a dump on the recording's clock: each function comes alive at its time.
bool jit_timeline_schedule(struct jit_timeline *timeline, const struct jitdump *dump);
// For any other dump: all functions are alive at once, and their overlaps are contested.
bool jit_timeline_add_untimed(struct jit_timeline *timeline, const struct jitdump *dump);

// UINT64_MAX if nothing is left to happen.
uint64_t jit_timeline_next_change(const struct jit_timeline *timeline);
// Applies all changes up to and including `time`. Time never goes back.
bool jit_timeline_advance(struct jit_timeline *timeline, uint64_t time);

const struct symbol *jit_timeline_find(const struct jit_timeline *timeline, uint64_t address);

// A copy, in constant time, in which jit_timeline_find keeps giving the answers of now.
struct jit_timeline jit_timeline_freeze(const struct jit_timeline *timeline);

void jit_timeline_deinit(struct jit_timeline *timeline);
