#include "web/span_nests.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"
#include "query/select/typed.h"

static const int64_t percents[SPAN_PERCENTILES] = {50LL * BILLION, 90LL * BILLION, 99LL * BILLION};

// A mark that open spans have, and the nest up to it.
struct level {
    uint32_t mark, open, nest;
};

struct sweep {
    struct span_nests *spans;
    struct sort_pair *pairs; // room for two of each span
    VECTOR(struct level) levels;
};

static uint32_t mark_of(const struct span_nests *spans, const struct listed_span *span)
{
    uint32_t mark = (span->name - 1) * SPAN_GRADES;
    for (size_t at = 0; at < SPAN_PERCENTILES; at++)
        mark += span->duration > floor_of_percentile(&spans->rankings[span->name], at);
    return mark;
}

// Opens or closes a span with this mark. Spans may overlap, so a level may go from the middle.
static bool pass_edge(struct sweep *sweep, uint32_t mark, bool opens)
{
    size_t at = 0;
    while (at < sweep->levels.count && sweep->levels.items[at].mark != mark)
        at++;
    if (at == sweep->levels.count && !vector_push(&sweep->levels, (struct level){.mark = mark}))
        return false;
    struct level *levels = sweep->levels.items;
    if (opens ? levels[at].open++ : --levels[at].open)
        return true;
    if (!opens)
        memmove(levels + at, levels + at + 1, (--sweep->levels.count - at) * sizeof *levels);
    for (; at < sweep->levels.count; at++) {
        const uint64_t nest[] = {at ? levels[at - 1].nest : 0, levels[at].mark};
        if (!(levels[at].nest = tuple_number(&sweep->spans->nests, nest)))
            return false;
    }
    return true;
}

// An edge is a span's id, doubled, and odd for the first instant after it.
static uint64_t time_of_edge(const struct span_list *list, uint64_t edge)
{
    const struct listed_span *span = &list->items[edge / 2];
    return span->start + (edge % 2 ? (uint64_t)span->duration + 1 : 0);
}

static bool find_changes(struct sweep *sweep)
{
    struct span_nests *spans = sweep->spans;
    const struct span_list *list = &spans->list;
    struct sort_pair *edges = sweep->pairs;
    size_t count = 0;
    for (uint64_t edge = 0; edge < 2 * list->count; edge++)
        if (list->items[edge / 2].name)
            edges[count++] = (struct sort_pair){time_of_edge(list, edge), edge};
    if (!sort_pairs(edges, count))
        return false;
    for (size_t i = 0; i < count; i++)
        edges[i].key = list->items[edges[i].value / 2].thread;
    if (!sort_pairs(edges, count) || !vector_reserve(&spans->changes, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t edge = edges[i].value;
        if (!pass_edge(sweep, mark_of(spans, &list->items[edge / 2]), edge % 2 == 0))
            return false;
        size_t depth = sweep->levels.count;
        spans->changes.items[spans->changes.count++] =
            (struct nest_change){time_of_edge(list, edge), (uint32_t)edges[i].key,
                                 depth ? sweep->levels.items[depth - 1].nest : 0};
    }
    return true;
}

bool span_nests_load(struct span_nests *spans, const struct store *store, struct error *err)
{
    spans->nests.width = 2;
    if (!store->has.samples || !store->has.spans)
        return true;
    if (!span_list_load(&spans->list, store, "", "flamegraph", err))
        return false;
    struct sweep sweep = {.spans = spans,
                          .pairs = allocate_array(2 * spans->list.count, sizeof *sweep.pairs)};
    bool ok = sweep.pairs &&
              (spans->rankings = rank_spans(&spans->list, NULL, percents, SPAN_PERCENTILES)) &&
              find_changes(&sweep);
    free(sweep.pairs);
    vector_free(&sweep.levels);
    return ok || fail_no_memory(err);
}

uint32_t span_nest_of(const struct span_nests *spans, const struct item *item)
{
    if (item->time < 0)
        return 0;
    uint64_t time = (uint64_t)item->time + ((uint64_t)item->duration + 1) / 2;
    size_t low = 0;
    for (size_t high = spans->changes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct nest_change *it = &spans->changes.items[middle];
        if (it->thread == item->thread_id ? it->time <= time : it->thread < item->thread_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? spans->changes.items[low - 1].nest : 0; // a thread's last change is to none
}

void span_nests_deinit(struct span_nests *spans)
{
    span_list_deinit(&spans->list);
    free(spans->rankings);
    tuple_table_deinit(&spans->nests);
    vector_free(&spans->changes);
}
