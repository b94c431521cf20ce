// One sort of all the spans by length serves every row: a pass then meets each row's in rank order.
#include "query/group/span_costs.h"

#include "base/containers/memory.h"
#include "base/embed.h"
#include "query/group/frame_classes.h"
#include "query/group/sql_costs.h"
#include "query/group/time_slices.h"
#include "query/select/typed.h"

EMBED_FILE(span_costs_sql, "sql/reports/parts/span_costs.sql");

static const int percents[] = {50, 90, 99, 100};

struct span_row {
    uint64_t count, total, failed;
    uint64_t seen, next_rank; // of the percentile after those that are known
    size_t known;
    uint64_t percentiles[COUNT_OF(percents)];
};

// The cell's number is doubled, and odd for a span that failed.
static uint32_t cell_of(struct sort_pair span)
{
    return (uint32_t)(span.value >> 33);
}

static bool has_failed(struct sort_pair span)
{
    return span.value >> 32 & 1;
}

static bool keep_span(void *context, const struct item *item, struct error *err)
{
    struct span_costs *costs = context;
    const struct selection *selection = costs->stacks.selection;
    if ((uint64_t)item->span_id >= selection->spans.count || costs->count == selection->spans.count)
        return store_fail_damaged(&selection->store, "a span is missing", err);
    const struct listed_span *span = &selection->spans.items[item->span_id];
    uint32_t tally = 0;
    if (costs->stacks.keeps_copies && !(tally = stack_tree_count(&costs->stacks, item, err)))
        return false;
    uint32_t cell = tuple_number(&costs->cells, (uint64_t[]){span->name, item->series, tally});
    uint64_t mark = 2 * (uint64_t)cell + (span->state == SPAN_STATE_FAILED);
    costs->spans[costs->count++] = (struct sort_pair){span->duration, mark << 32 | item->span_id};
    return cell || fail_no_memory(err);
}

bool span_costs_load(struct span_costs *costs, const struct selection *selection, struct error *err)
{
    struct stack_tree *stacks = &costs->stacks;
    costs->cells.width = 3;
    return stack_tree_begin(stacks, selection, &selection->keys, err) &&
           ((costs->spans = allocate_array(selection->spans.count, sizeof *costs->spans)) ||
            fail_no_memory(err)) &&
           series_scan(&stacks->series, selection, false, keep_span, costs, err) &&
           stack_tree_finish(stacks, err) &&
           (sort_pairs(costs->spans, costs->count) || fail_no_memory(err));
}

void span_costs_deinit(struct span_costs *costs)
{
    stack_tree_deinit(&costs->stacks);
    free(costs->spans);
    tuple_table_deinit(&costs->cells);
    word_table_deinit(&costs->table);
    word_table_deinit(&costs->lengths);
}

struct ranker {
    struct span_costs *costs;
    struct tuple_table classes;     // of frames
    struct tuple_table row_numbers; // a name, a series and a class
    uint32_t *row_of;               // by cell
    struct span_row *rows;          // by number
};

static bool number_rows(struct ranker *ranker, struct error *err)
{
    struct stack_tree *stacks = &ranker->costs->stacks;
    const struct tuple_table *cells = &ranker->costs->cells;
    uint32_t *classes = classify_frames(stacks, &stacks->selection->keys, &ranker->classes, err);
    if (!classes)
        return false;
    bool ok = (ranker->row_of = calloc(tuple_count(cells) + 1, sizeof *ranker->row_of));
    for (uint32_t number = 1; ok && number <= tuple_count(cells); number++) {
        const uint64_t *cell = tuple_at(cells, number);
        uint32_t node = cell[2] ? stacks->counted.by_path.list.items[cell[2] - 1].subject : 0;
        uint64_t class = node ? classes[stacks->counted.tree.nodes.items[node].frame] : 0;
        ok = (ranker->row_of[number] =
                  tuple_number(&ranker->row_numbers, (uint64_t[]){cell[0], cell[1], class}));
    }
    free(classes);
    return (ok &&
            (ranker->rows = calloc(tuple_count(&ranker->row_numbers) + 1, sizeof *ranker->rows))) ||
           fail_no_memory(err);
}

static uint64_t next_rank(const struct span_row *row)
{
    return row->known < COUNT_OF(percents)
               ? percentile_rank(row->count, percents[row->known] * (int64_t)BILLION)
               : 0;
}

static void fill_rows(const struct ranker *ranker)
{
    const struct sort_pair *spans = ranker->costs->spans, *end = spans + ranker->costs->count;
    for (const struct sort_pair *span = spans; span < end; span++) {
        struct span_row *row = &ranker->rows[ranker->row_of[cell_of(*span)]];
        row->count++;
        row->total += span->key;
        row->failed += has_failed(*span);
    }
    for (const struct sort_pair *span = spans; span < end; span++) {
        struct span_row *row = &ranker->rows[ranker->row_of[cell_of(*span)]];
        if (!row->seen++)
            row->next_rank = next_rank(row);
        while (row->seen == row->next_rank) {
            row->percentiles[row->known++] = span->key;
            row->next_rank = next_rank(row);
        }
    }
}

static bool fill_table(const struct ranker *ranker, struct error *err)
{
    struct span_costs *costs = ranker->costs;
    const struct selection *selection = costs->stacks.selection;
    for (uint32_t number = 1; number <= tuple_count(&ranker->row_numbers); number++) {
        const struct span_row *row = &ranker->rows[number];
        const uint64_t *whose = tuple_at(&ranker->row_numbers, number);
        if (!word_table_add(&costs->table, tuple_at(&selection->spans.names, (uint32_t)whose[0]), 2,
                            err) ||
            !WORD_TABLE_ADD(&costs->table, err, row->count, row->total, row->failed) ||
            !word_table_add(&costs->table, row->percentiles, COUNT_OF(percents), err) ||
            !add_key_words(&costs->table, &costs->stacks, &selection->keys, (uint32_t)whose[1],
                           whose[2] ? tuple_at(&ranker->classes, (uint32_t)whose[2]) : NULL, err))
            return false;
    }
    return create_keyed_table(
        &costs->table, &costs->stacks, &selection->keys, "counted_spans",
        "kind TEXT, name TEXT, count, total_ns, failed, p50_ns, p90_ns, p99_ns, max_ns", err);
}

bool span_costs_define(struct span_costs *costs, struct text *sql, struct error *err)
{
    text_append_string(sql, "span_costs AS (SELECT * FROM temp.counted_spans)");
    struct ranker ranker = {.costs = costs, .row_numbers.width = 3};
    bool ok = number_rows(&ranker, err);
    if (ok)
        fill_rows(&ranker);
    ok = ok && fill_table(&ranker, err);
    tuple_table_deinit(&ranker.classes);
    tuple_table_deinit(&ranker.row_numbers);
    free(ranker.row_of);
    free(ranker.rows);
    return ok;
}

void span_costs_in_sql(const struct selection *selection, struct text *sql)
{
    text_append_string(sql, text_string(&selection->items));
    sql_costs_of_own_frames(selection, ", span_id, kind, name, state", span_costs_sql, sql);
}

struct bar {
    uint64_t least, bound, count; // the bound is 0 before a name's first span
};

static uint64_t bound_above(uint64_t least)
{
    return !least                  ? 1
           : least < INT64_MAX / 5 ? (uint64_t)next_round_step((int64_t)least)
                                   : 1ULL << 63;
}

static bool add_bar(struct span_costs *costs, uint32_t name, struct bar bar, struct error *err)
{
    const uint64_t *words = tuple_at(&costs->stacks.selection->spans.names, name);
    return WORD_TABLE_ADD(&costs->lengths, err, words[0], words[1], bar.least, bar.bound,
                          bar.count);
}

bool span_costs_count_lengths(struct span_costs *costs, struct error *err)
{
    const struct selection *selection = costs->stacks.selection;
    size_t name_count = tuple_count(&selection->spans.names) + 1;
    struct bar *bars = calloc(name_count, sizeof *bars);
    bool ok = bars || fail_no_memory(err);
    for (size_t i = 0; ok && i < costs->count; i++) {
        uint32_t name = (uint32_t)tuple_at(&costs->cells, cell_of(costs->spans[i]))[0];
        struct bar *bar = &bars[name];
        for (bool has_begun = bar->count; ok && costs->spans[i].key >= bar->bound;) {
            ok = !has_begun || add_bar(costs, name, *bar, err);
            *bar = (struct bar){bar->bound, bound_above(bar->bound), 0};
        }
        bar->count++;
    }
    for (uint32_t name = 1; ok && name < name_count; name++)
        ok = !bars[name].count || add_bar(costs, name, bars[name], err);
    free(bars);
    return ok && word_table_create(&selection->store, &costs->lengths, "counted_lengths",
                                   "kind TEXT, name TEXT, least_ns, bound_ns, count", err);
}

bool span_costs_list_longest(struct span_costs *costs, size_t count, struct error *err)
{
    size_t first = costs->count - min_u64(count, costs->count);
    while (first && first < costs->count && costs->spans[first - 1].key == costs->spans[first].key)
        first--;
    for (size_t i = first; i < costs->count; i++)
        if (!WORD_TABLE_ADD(&costs->table, err, (uint32_t)costs->spans[i].value))
            return false;
    return word_table_create(&costs->stacks.selection->store, &costs->table, "longest_spans", "id",
                             err);
}
