#include "web/span_nests.h"

#include "base/embed.h"

EMBED_FILE(page_spans_sql, "sql/reports/page_spans.sql");

struct marked_span {
    int64_t thread_id, first, end;
    uint32_t mark;
};

// A mark that open spans have, and the nest up to it.
struct level {
    uint32_t mark, open, nest;
};

struct sweep {
    struct span_nests *spans;
    VECTOR(struct marked_span) list;
    VECTOR(struct level) levels;
};

static bool read_spans(struct sweep *sweep, const struct selection *selection, struct error *err)
{
    struct span_nests *spans = sweep->spans;
    enum {
        KIND,
        NAME,
        COUNT,
        TOTAL,
        P50,
        P90,
        P99,
        MAX,
        RANK,
        THREAD,
        START,
        END,
        GRADE,
        COLUMNS
    };
    struct rows rows = rows_start(&selection->store, page_spans_sql, err);
    while (rows_next(&rows)) {
        int64_t row[COLUMNS];
        for (int column = COUNT; column < COLUMNS; column++)
            row[column] = rows_integer(&rows, column);
        if (row[RANK] == 1) {
            struct span_name name = {arena_copy_string(&spans->strings, rows_text(&rows, KIND)),
                                     arena_copy_string(&spans->strings, rows_text(&rows, NAME)),
                                     row[COUNT],
                                     row[TOTAL],
                                     {row[P50], row[P90], row[P99]},
                                     row[MAX]};
            rows.failed = !(name.kind && name.name && vector_push(&spans->names, name));
        }
        struct marked_span span = {row[THREAD], row[START], row[END] + 1,
                                   (uint32_t)((spans->names.count - 1) * SPAN_GRADES + row[GRADE])};
        if (rows.failed || !vector_push(&sweep->list, span))
            rows.failed = !fail_no_memory(err);
    }
    return rows_finish(&rows);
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

// An edge is a span's position, doubled, and odd for its end.
static int64_t time_of_edge(const struct sweep *sweep, uint64_t edge)
{
    const struct marked_span *span = &sweep->list.items[edge / 2];
    return edge % 2 ? span->end : span->first;
}

static bool find_changes(struct sweep *sweep, struct sort_pair *edges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        edges[i] = (struct sort_pair){time_of_edge(sweep, i), i};
    if (!sort_pairs(edges, count))
        return false;
    for (size_t i = 0; i < count; i++)
        edges[i].key = sweep->list.items[edges[i].value / 2].thread_id;
    if (!sort_pairs(edges, count) || !vector_reserve(&sweep->spans->changes, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t edge = edges[i].value;
        if (!pass_edge(sweep, sweep->list.items[edge / 2].mark, edge % 2 == 0))
            return false;
        size_t depth = sweep->levels.count;
        sweep->spans->changes.items[sweep->spans->changes.count++] =
            (struct nest_change){(int64_t)edges[i].key, time_of_edge(sweep, edge),
                                 depth ? sweep->levels.items[depth - 1].nest : 0};
    }
    return true;
}

bool span_nests_load(struct span_nests *spans, const struct selection *selection, struct error *err)
{
    spans->nests.width = 2;
    struct sweep sweep = {.spans = spans};
    bool ok = read_spans(&sweep, selection, err);
    if (ok && sweep.list.count) {
        struct sort_pair *edges = calloc(2 * sweep.list.count, sizeof *edges);
        ok = (edges && find_changes(&sweep, edges, 2 * sweep.list.count)) || fail_no_memory(err);
        free(edges);
    }
    vector_free(&sweep.list);
    vector_free(&sweep.levels);
    return ok;
}

uint32_t span_nest_at(const struct span_nests *spans, int64_t thread_id, int64_t time)
{
    size_t low = 0;
    for (size_t high = spans->changes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct nest_change *it = &spans->changes.items[middle];
        if (it->thread_id == thread_id ? it->time <= time : it->thread_id < thread_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? spans->changes.items[low - 1].nest : 0; // a thread's last change is to none
}

void span_nests_deinit(struct span_nests *spans)
{
    vector_free(&spans->names);
    tuple_table_deinit(&spans->nests);
    vector_free(&spans->changes);
    arena_deinit(&spans->strings);
}
