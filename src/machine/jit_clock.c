#include "machine/jit_clock.h"

bool jit_clock_add_dump(struct jit_clock *clock, struct jit_code *code, const char *path,
                        uint64_t inode, struct error *err)
{
    struct jit_timeline *timeline = jit_code_timeline(code);
    bool is_listed = jit_timeline_next_change(timeline) != UINT64_MAX;
    if (!jit_code_add_dump(code, path, inode, err))
        return false;
    clock->next_change = 0;
    return is_listed || vector_push(&clock->changing, timeline) || fail_no_memory(err);
}

bool jit_clock_apply_changes(struct jit_clock *clock, uint64_t time, struct error *err)
{
    clock->epoch++;
    clock->next_change = UINT64_MAX;
    size_t kept = 0;
    vector_each (timeline, &clock->changing) {
        if (!jit_timeline_advance(*timeline, time))
            return fail_no_memory(err);
        uint64_t next = jit_timeline_next_change(*timeline);
        clock->next_change = min_u64(clock->next_change, next);
        if (next != UINT64_MAX)
            clock->changing.items[kept++] = *timeline;
    }
    clock->changing.count = kept;
    return true;
}

void jit_clock_deinit(struct jit_clock *clock)
{
    vector_free(&clock->changing);
}
