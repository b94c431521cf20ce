// A group is laid out as count, [enabled], [running], then value, id, [lost] for each counter. A
// lone counter is value, [enabled], [running], id, [lost].
#include "perfdata/records/sampled_reads.h"

static void skip_times(struct counter_walk *walk)
{
    if (walk->format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        cursor_u64(&walk->counters);
    if (walk->format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        cursor_u64(&walk->counters);
}

struct counter_walk counter_walk_begin(struct cursor counters, const struct event *leader,
                                       int32_t tid)
{
    struct counter_walk walk = {counters, leader->read_format, tid};
    if (walk.format & PERF_FORMAT_GROUP) {
        cursor_u64(&walk.counters);
        skip_times(&walk);
    }
    return walk;
}

// NULL when memory runs out.
static uint64_t *last_total(struct sampled_reads *reads, const struct events *events,
                            struct event_source *source, int32_t tid)
{
    if (!source->state->inherit)
        return &source->counter;
    uint64_t key = pack_u32((uint32_t)(source - events->sources.items), tid);
    uint64_t *total = hash_table_pointer(&reads->total_by_thread, key);
    if (total)
        return total;
    total = arena_allocate(&reads->totals, sizeof *total);
    return total && hash_table_add_pointer(&reads->total_by_thread, key, total) ? total : NULL;
}

bool sampled_reads_next(struct sampled_reads *reads, const struct events *events,
                        struct counter_walk *walk, struct counter_advance *advance)
{
    uint64_t total = cursor_u64(&walk->counters);
    if (!(walk->format & PERF_FORMAT_GROUP))
        skip_times(walk);
    *advance = (struct counter_advance){
        .source = events_find_source(events, cursor_u64(&walk->counters)),
    };
    if (walk->format & READ_FORMAT_LOST)
        cursor_u64(&walk->counters);
    if (!advance->source)
        return true;

    uint64_t *last = last_total(reads, events, advance->source, walk->tid);
    if (!last)
        return false;
    // A total that went down has started again, as for a new thread with an old tid.
    advance->amount = total >= *last ? total - *last : total;
    *last = total;
    return true;
}

void sampled_reads_deinit(struct sampled_reads *reads)
{
    hash_table_deinit(&reads->total_by_thread);
    arena_deinit(&reads->totals);
}
