// A query asks these intervals through a function. One that is printed has no such function, and
// sweeps over each thread's spans and items.
#include "query/select/timing/during.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"
#include "base/embed.h"
#include "query/select/timing/span_choice.h"
#include "store/sql_text.h"

#include <stdio.h>

EMBED_FILE(during_sql, "sql/reports/parts/during.sql");

// Its intervals are in order, and disjoint.
struct thread_intervals {
    uint32_t first, end; // positions
    uint32_t latest;     // that was found
};

// Of one --during.
struct intervals {
    struct sort_pair *items; // the first instant, and the last
    struct thread_intervals *threads;
    struct span_choice choice;
};

struct during {
    char function[32];
    size_t thread_count, count;
    struct intervals options[MOST_FILTERS];
};

static bool merge_intervals(struct sort_pair *items, struct thread_intervals *thread)
{
    if (!sort_pairs(items + thread->first, thread->end - thread->first))
        return false;
    uint32_t kept = thread->latest = thread->first;
    for (uint32_t at = thread->first; at < thread->end; at++) {
        if (kept > thread->first && items[at].key <= items[kept - 1].value)
            items[kept - 1].value = max_u64(items[kept - 1].value, items[at].value);
        else
            items[kept++] = items[at];
    }
    thread->end = kept;
    return true;
}

// False when memory runs out.
static bool gather_intervals(struct intervals *intervals, const struct span_list *spans)
{
    struct thread_intervals *threads = calloc(spans->thread_count, sizeof *threads);
    if (!(intervals->threads = threads))
        return false;
    const struct listed_span *end = spans->items + spans->count;
    for (const struct listed_span *span = spans->items; span < end; span++)
        threads[span->thread].end += span_is_chosen(&intervals->choice, span);
    uint32_t total = 0;
    for (size_t id = 0; id < spans->thread_count; id++) {
        threads[id].first = total;
        total += threads[id].end;
        threads[id].end = threads[id].first;
    }
    if (!(intervals->items = allocate_array((size_t)total + 1, sizeof *intervals->items)))
        return false;
    for (const struct listed_span *span = spans->items; span < end; span++)
        if (span_is_chosen(&intervals->choice, span))
            intervals->items[threads[span->thread].end++] =
                (struct sort_pair){span->start, span->start + span->duration};
    for (size_t id = 0; id < spans->thread_count; id++)
        if (!merge_intervals(intervals->items, &threads[id]))
            return false;
    return true;
}

// The position of the thread's first interval that does not end before `time`, or its `end`.
static uint32_t seek(const struct sort_pair *items, struct thread_intervals *thread, uint64_t time)
{
    uint32_t low = thread->latest, high = thread->end;
    if (low > thread->first && items[low - 1].value >= time)
        low = thread->first;
    for (uint32_t step = 1; step <= high - low; step *= 2) {
        if (items[low + step - 1].value >= time) {
            high = low + step - 1;
            break;
        }
        low += step;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (items[middle].value < time)
            low = middle + 1;
        else
            high = middle;
    }
    return thread->latest = low;
}

static bool clip_to_intervals(const struct intervals *intervals, uint64_t thread_id, uint64_t *time,
                              uint64_t *length)
{
    struct thread_intervals *thread = &intervals->threads[thread_id];
    const struct sort_pair *at = intervals->items + seek(intervals->items, thread, *time),
                           *end = intervals->items + thread->end;
    uint64_t first = *time, last = first + *length;
    if (at == end || at->key > last)
        return false;
    *time = max_u64(first, at->key);
    for (*length = 0; at < end && at->key < last; at++)
        *length += min_u64(last, at->value) - max_u64(first, at->key);
    return *length || first == last;
}

static bool clip(struct during *during, uint64_t thread_id, uint64_t *time, uint64_t *length)
{
    bool is_within = thread_id < during->thread_count && (int64_t)(*time | *length) >= 0;
    for (size_t i = 0; is_within && i < during->count; i++)
        is_within = clip_to_intervals(&during->options[i], thread_id, time, length);
    return is_within;
}

bool is_during(struct during *during, uint64_t thread_id, int64_t time)
{
    return clip(during, thread_id, &(uint64_t){time}, &(uint64_t){0});
}

// From a thread, a time and a length to the clipped time or, if a fourth argument is true, length.
static void clip_in_sql(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    uint64_t time = sqlite3_value_int64(values[1]), length = sqlite3_value_int64(values[2]);
    if (clip(sqlite3_user_data(context), sqlite3_value_int64(values[0]), &time, &length))
        sqlite3_result_int64(context, (int64_t)(sqlite3_value_int(values[3]) ? length : time));
}

static void free_during(void *data)
{
    struct during *during = data;
    for (size_t i = 0; i < during->count; i++) {
        free(during->options[i].items);
        free(during->options[i].threads);
        span_choice_deinit(&during->options[i].choice);
    }
    free(during);
}

static bool add_options(struct selection *selection, const struct span_list *spans,
                        struct error *err)
{
    struct during *during = selection->during;
    during->thread_count = spans->thread_count;
    for (const struct filter *filter = selection->options.filters; filter->value; filter++) {
        if (filter->kind != FILTER_DURING)
            continue;
        size_t index = during->count++;
        struct intervals *intervals = &during->options[index];
        if (!span_choice_init(&intervals->choice, spans, selection, filter->value, index, err) ||
            !(gather_intervals(intervals, spans) || fail_no_memory(err)))
            return false;
    }
    return true;
}

bool apply_during(struct selection *selection, struct error *err)
{
    selection->scans_pages = !selection->condition.length;
    if (!selection_filter(selection, FILTER_DURING))
        return selection->options.weighing == WEIGH_SPANS ||
               !selection_filter(selection, FILTER_SLOWER_THAN) ||
               FAIL(err, ERROR_USAGE, "--slower-than narrows spans; name them with --during");
    selection->needs_single_items = true;
    text_append_string(next_condition(selection), "time >= 0");
    struct during *during = calloc(1, sizeof *during);
    if (!during)
        return fail_no_memory(err);
    snprintf(during->function, sizeof during->function, "during_%p", (void *)during);
    if (sqlite3_create_function_v2(selection->store.db, during->function, 4, SQLITE_UTF8, during,
                                   clip_in_sql, NULL, NULL, free_during))
        return fail_no_memory(err);
    selection->during = during;
    if (selection->spans.count)
        return add_options(selection, &selection->spans, err);
    struct span_list spans = {0};
    bool ok = span_list_load(&spans, &selection->store, "--", "during", err) &&
              add_options(selection, &spans, err);
    span_list_deinit(&spans);
    return ok;
}

// `time` and `length` are SQL.
static void append_columns(const char *time, const char *length, bool clips, struct text *sql)
{
    if (!clips) {
        text_append_string(sql, "item.*");
        return;
    }
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++)
        if (field != ITEM_TIME && field != ITEM_DURATION && field != ITEM_PERIOD)
            text_format(sql, "item.%s, ", item_columns[field].name);
    text_format(sql, "%s AS time, %s AS duration, iif(duration, %s, period) AS period", time,
                length, length);
}

static void append_by_function(const struct during *during, const char *source, bool clips,
                               struct text *sql)
{
    char time[96], length[96];
    snprintf(time, sizeof time, "%s(thread_id, item.time, %s, 0)", during->function,
             clips ? "item.duration" : "0");
    snprintf(length, sizeof length, "%s(thread_id, item.time, item.duration, 1)", during->function);
    text_append_string(sql, "SELECT ");
    append_columns(time, length, clips, sql);
    text_format(sql, " FROM %s AS item WHERE %s NOT NULL", source, time);
}

// Each option's query is the source of the next one's.
static void append_by_sweeps(const struct during *during, size_t count, const char *source,
                             bool clips, struct text *sql)
{
    if (!count) {
        text_format(sql, "SELECT * FROM %s", source);
        return;
    }
    struct text inner = {0}, columns = {0};
    append_by_sweeps(during, count - 1, source, clips, &inner);
    append_columns("head.next_inside", "tail.covered - head.covered", clips, &columns);
    sql_expand(sql, during_sql,
               (struct sql_value[]){{"source", text_string(&inner)},
                                    {"chosen", text_string(&during->options[count - 1].choice.sql)},
                                    {"columns", text_string(&columns)},
                                    {"length", clips ? "item.duration" : "0"},
                                    {0}});
    sql->failed |= inner.failed || columns.failed;
    text_deinit(&inner);
    text_deinit(&columns);
}

void append_during(const struct selection *selection, const char *source, const char *name,
                   bool clips, struct text *sql)
{
    const struct during *during = selection->during;
    text_format(sql, ",\n%s AS NOT MATERIALIZED (", name);
    if (!selection->options.is_printed)
        append_by_function(during, source, clips, sql);
    else
        append_by_sweeps(during, during->count, source, clips, sql);
    text_append_string(sql, ")");
}
