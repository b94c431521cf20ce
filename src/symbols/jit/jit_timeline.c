#include "symbols/jit/jit_timeline.h"

#include "base/containers/sort.h"
#include "symbols/jit/overlaps.h"

// Threads of a JIT take the time before they take the file's lock, so a dump is not quite in order.
static bool sort_by_time(struct jit_function **functions, size_t count)
{
    struct sort_pair *order = malloc(count * sizeof *order);
    struct jit_function **unsorted = malloc(count * sizeof *unsorted);
    bool ok = order && unsorted;
    for (size_t i = 0; ok && i < count; i++) {
        order[i] = (struct sort_pair){functions[i]->time, i};
        unsorted[i] = functions[i];
    }
    ok = ok && sort_pairs(order, count);
    for (size_t i = 0; ok && i < count; i++)
        functions[i] = unsorted[order[i].value];
    free(unsorted);
    free(order);
    return ok;
}

bool jit_timeline_schedule(struct jit_timeline *timeline, const struct jitdump *dump)
{
    vector_each (function, &dump->functions)
        if (!vector_push(&timeline->schedule, *function))
            return false;
    size_t waiting = timeline->schedule.count - timeline->next;
    return !waiting || sort_by_time(timeline->schedule.items + timeline->next, waiting);
}

static bool bring_to_life(struct jit_timeline *timeline, struct jit_function *function)
{
    struct range range = {function->symbol.start, function->symbol.end, 0, function};
    return range_map_overlay(&timeline->live, range);
}

bool jit_timeline_add_untimed(struct jit_timeline *timeline, const struct jitdump *dump)
{
    vector_each (function, &dump->functions)
        if (!contest_overlaps(&timeline->contested, &timeline->live, &(*function)->symbol) ||
            !bring_to_life(timeline, *function))
            return false;
    return true;
}

uint64_t jit_timeline_next_change(const struct jit_timeline *timeline)
{
    bool more = timeline->next < timeline->schedule.count;
    return more ? timeline->schedule.items[timeline->next]->time : UINT64_MAX;
}

bool jit_timeline_advance(struct jit_timeline *timeline, uint64_t time)
{
    while (timeline->next < timeline->schedule.count &&
           jit_timeline_next_change(timeline) <= time) {
        struct jit_function *function = timeline->schedule.items[timeline->next++];
        if (function->moved_from)
            function->moved_from->moved_away_at = timeline->next;
        if (!bring_to_life(timeline, function))
            return false;
    }
    return true;
}

const struct symbol *jit_timeline_find(const struct jit_timeline *timeline, uint64_t address)
{
    const struct range *range = range_map_find(&timeline->live, address);
    const struct jit_function *function = range ? range->owner : NULL;
    bool is_gone =
        !function || (function->moved_away_at && function->moved_away_at <= timeline->next);
    return is_gone ? NULL : &function->symbol;
}

struct jit_timeline jit_timeline_freeze(const struct jit_timeline *timeline)
{
    return (struct jit_timeline){.next = timeline->next, .live = range_map_copy(&timeline->live)};
}

void jit_timeline_deinit(struct jit_timeline *timeline)
{
    range_map_deinit(&timeline->contested);
    range_map_deinit(&timeline->live);
    vector_free(&timeline->schedule);
}
