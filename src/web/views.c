#include "web/views.h"

#include "base/embed.h"
#include "query/select/recordings.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>
#include <stdio.h>

EMBED_FILE(page_axis_sql, "sql/reports/page_axis.sql");

enum {
    MOST_CELLS = 2000000, // of all views; more would not fit into a page
};

struct collector {
    struct views *views;
    const struct selection *selection;
    struct error *err;
    bool wants_times;
    size_t most_cells; // of one view

    struct view *view; // the one at hand
    int64_t *origins;  // by machine: its recording's start, or -1
    size_t machine_count;
};

// Each once, and without the database's path, which means nothing to the page's reader.
static bool say(struct collector *collector, struct sentences *sentences, const char *sentence)
{
    const char *path = collector->selection->store.path;
    if (has_prefix(sentence, path) && has_prefix(sentence + strlen(path), ": "))
        sentence += strlen(path) + strlen(": ");
    vector_each (known, &sentences->list)
        if (strcmp(*known, sentence) == 0)
            return true;
    const char *kept = arena_copy_string(&collector->views->strings, sentence);
    return (kept && vector_push(&sentences->list, kept)) || fail_no_memory(collector->err);
}

static bool explain(struct collector *collector, const char *explanation)
{
    return say(collector, &collector->views->explanations, explanation);
}

// The labels with the most values come first. --by has no way to name one with a comma.
static bool add_recording_keys(struct collector *collector, struct key_list *keys)
{
    const struct selection *selection = collector->selection;
    if (!keys_add(keys, "host,recording", selection, collector->err))
        return false;
    struct rows rows = rows_start(&selection->store,
                                  "SELECT 'label:' || key FROM recording_labels "
                                  "WHERE NOT instr(key, ',') AND key = rtrim(key, ' \t') "
                                  "GROUP BY key ORDER BY count(DISTINCT value) DESC, key",
                                  collector->err);
    size_t room = COUNT_OF(collector->views->stacks.series.keys) - selection->keys.count -
                  collector->views->keys[0].count;
    while (keys->count < min_u64(room, MOST_KEYS) && rows_next(&rows))
        rows.failed = !keys_add(keys, rows_text(&rows, 0), selection, collector->err);
    return rows_finish(&rows);
}

static bool choose_keys(struct collector *collector, bool for_comparison)
{
    const struct selection *selection = collector->selection;
    struct key_list *keys = collector->views->keys;
    int64_t recordings;
    if (!store_number(&selection->store, "SELECT count(*) FROM recordings", &recordings,
                      collector->err))
        return false;
    collector->wants_times = selection->store.has.samples && !for_comparison;
    if (!selection->store.has.samples)
        return explain(collector, "The database has no single samples, only their sums, so the "
                                  "page has no processes, threads or times.");
    const struct store_has *has = &selection->store.has;
    return keys_add(keys,
                    !has->threads                  ? "state"
                    : for_comparison || !has->pids ? "process,thread,state"
                                                   : "process,pid,thread,tid,state",
                    selection, collector->err) &&
           (for_comparison || recordings < 2 || add_recording_keys(collector, &keys[1]));
}

static bool add_view(struct collector *collector, enum weighing weighing, int64_t event_id,
                     const char *unit)
{
    struct views *views = collector->views;
    struct view view = {.weighing = weighing, .event_id = event_id};
    view.unit = arena_copy_string(&views->strings,
                                  collector->selection->options.by_samples ? "samples" : unit);
    if (!view.unit || !vector_push(&views->list, view))
        return fail_no_memory(collector->err);
    const struct selection *own = collector->selection;
    // Without single samples, the waits are an event.
    bool is_of_event = own->options.weighing == WEIGH_EVENT || !own->store.has.samples;
    if (is_of_event ? weighing == WEIGH_EVENT && event_id == own->event_id
                    : weighing == own->options.weighing)
        views->list.items[0] = views->list.items[--views->list.count];
    return true;
}

// One thread's elapsed time is its running time, but a comparison's other side may have more.
static bool add_elapsed_view(struct collector *collector, bool for_comparison)
{
    const struct selection *own = collector->selection;
    int64_t threads;
    if (!store_number(&own->store, "SELECT count(*) FROM threads WHERE id > 0", &threads,
                      collector->err))
        return false;
    bool differs = (threads > 1 || for_comparison) && !own->options.by_samples;
    return !(differs || own->options.weighing == WEIGH_ELAPSED) ||
           add_view(collector, WEIGH_ELAPSED, 0, "");
}

// The first place is kept for the selection's own.
static bool list_views(struct collector *collector)
{
    const struct selection *selection = collector->selection;
    if (!vector_push(&collector->views->list, (struct view){.unit = ""}))
        return fail_no_memory(collector->err);
    struct text sql = {0};
    text_format(&sql,
                "SELECT id, unit "
                "FROM selected_events JOIN event_info USING (id) "
                "WHERE samples > 0 OR id = %" PRId64 " ORDER BY position",
                selection->event_id);
    struct rows rows = rows_start(&selection->store, sql_string(&sql), collector->err);
    text_deinit(&sql);
    while (rows_next(&rows)) {
        rows.failed =
            !add_view(collector, WEIGH_EVENT, rows_integer(&rows, 0), rows_text(&rows, 1));
    }
    if (!rows_finish(&rows))
        return false;
    return !selection->store.has.waits || !selection->store.has.samples ||
           (add_view(collector, WEIGH_OFF_CPU, 0, "nanoseconds") &&
            add_view(collector, WEIGH_WALL, 0, "nanoseconds"));
}

// Each recording's time counts from its own start, as that of --time +2s does.
static bool set_axis(struct collector *collector, const struct selection *selection)
{
    const char *windows = selection_filter(selection, FILTER_TIME)
                              ? "windows"
                              : "(SELECT id AS machine_id, 0 AS first, 9e999 AS last "
                                "FROM machine_info)";
    struct text sql = {0};
    sql_expand(
        &sql, page_axis_sql,
        (struct sql_value[]){{"spans", weighing_spans(selection)}, {"windows", windows}, {0}});
    struct rows rows =
        selection_rows(selection, text_string(&selection->items), sql_string(&sql), collector->err);
    text_deinit(&sql);
    memset(collector->origins, -1, collector->machine_count * sizeof *collector->origins);
    uint64_t first = UINT64_MAX, last = 0;
    while (rows_next(&rows)) {
        if ((uint64_t)rows_integer(&rows, 0) < collector->machine_count)
            collector->origins[rows_integer(&rows, 0)] = rows_integer(&rows, 1);
        first = min_u64(first, rows_integer(&rows, 2));
        last = max_u64(last, rows_integer(&rows, 3));
    }
    if (first <= last)
        time_cells_set_axis(&collector->view->cells, first, last);
    return rows_finish(&rows);
}

static bool count_item(void *context, const struct item *item, struct error *err)
{
    struct collector *collector = context;
    struct views *views = collector->views;
    uint32_t tally = stack_tree_count(&views->stacks, item, err);
    if (tally && views->spans.changes.count) {
        const uint64_t nested[] = {tally, span_nest_of(&views->spans, item)};
        if (!(tally = tuple_number(&views->nested, nested)))
            return fail_no_memory(err);
    }
    bool is_timed = collector->wants_times && item->time >= 0 &&
                    (uint64_t)item->machine_id < collector->machine_count &&
                    collector->origins[item->machine_id] >= 0;
    int64_t time = is_timed ? item->time - collector->origins[item->machine_id] : -1;
    bool by_samples = collector->selection->options.by_samples;
    struct cost cost = {item->cost.samples, by_samples ? item->cost.samples : item->cost.period};
    return tally && (time_cells_add(&collector->view->cells, tally, time, item->duration, cost) ||
                     fail_no_memory(err));
}

static bool list_recordings(struct view *view, const struct selection *selection, struct error *err)
{
    struct rows rows = selected_recordings(selection, err);
    while (rows_next(&rows))
        rows.failed =
            !(vector_push(&view->recordings, rows_integer(&rows, 0)) || fail_no_memory(err));
    return rows_finish(&rows);
}

static void view_deinit(struct view *view)
{
    time_cells_deinit(&view->cells);
    vector_free(&view->recordings);
    vector_free(&view->remarks.list);
}

static bool fill_view(struct collector *collector, struct view *view,
                      const struct selection *selection)
{
    struct views *views = collector->views;
    collector->view = view;
    vector_each (other, &views->list)
        if (view->weighing == WEIGH_ELAPSED && other->event_id == selection->event_id)
            view->unit = other->unit;
    if (selection->options.weight)
        view->unit = weight_unit(selection, view->unit);
    view->cells.most_cells = collector->most_cells;
    const struct text *remarks = &selection->remarks;
    for (size_t at = 0; at < remarks->length; at += strlen(remarks->bytes + at) + 1)
        if (!say(collector, &view->remarks, remarks->bytes + at))
            return false;
    return ((view->name = arena_copy_string(&views->strings, weight_name(selection))) ||
            fail_no_memory(collector->err)) &&
           list_recordings(view, selection, collector->err) &&
           (!collector->wants_times || set_axis(collector, selection)) &&
           series_scan(&views->stacks.series, selection,
                       collector->wants_times || views->spans.changes.count, count_item, collector,
                       collector->err);
}

// A view that the recording cannot give, such as wall time without a clock, stays empty.
// Elapsed time is only an offer, so its lack needs no explanation.
static bool fill_other_view(struct collector *collector, struct view *view)
{
    const struct selection *own = collector->selection;
    struct selection other;
    char id[24];
    snprintf(id, sizeof id, "%" PRId64, view->event_id);
    const char *event = view->weighing == WEIGH_EVENT ? id : NULL;
    bool ok;
    if (selection_reweigh(&other, own, view->weighing, event, collector->err))
        ok = fill_view(collector, view, &other);
    else
        ok = collector->err->kind == ERROR_INPUT &&
             (view->weighing == WEIGH_ELAPSED || explain(collector, collector->err->message));
    selection_close(&other);
    return ok;
}

static bool fill_views(struct collector *collector)
{
    struct views *views = collector->views;
    const struct selection *selection = collector->selection;
    collector->most_cells = MOST_CELLS / views->list.count;
    if (!store_id_bound(&selection->store, "machines", &collector->machine_count, collector->err) ||
        !((collector->origins = calloc(collector->machine_count + 1, sizeof(int64_t))) ||
          fail_no_memory(collector->err)) ||
        !fill_view(collector, views->list.items, selection))
        return false;
    for (size_t i = 1; i < views->list.count; i++)
        if (!fill_other_view(collector, &views->list.items[i]))
            return false;

    size_t kept = 1;
    for (size_t i = 1; i < views->list.count; i++)
        if (views->list.items[i].cells.list.count)
            views->list.items[kept++] = views->list.items[i];
        else
            view_deinit(&views->list.items[i]);
    views->list.count = kept;
    const struct time_cells *cells = &views->list.items[0].cells;
    return !collector->wants_times || cells->width || !cells->list.count ||
           explain(collector, "The samples have no times, so the page has no time strip. perf "
                              "records them with --timestamp.");
}

static bool finish_tree(struct views *views, struct error *err)
{
    if (!stack_tree_finish(&views->stacks, err))
        return false;
    vector_each (tally, &views->stacks.counted.by_path.list) // before the profile joins them
        if (!vector_push(&views->series_of, tally->series))
            return fail_no_memory(err);
    return profile_from_stacks(&views->profile, &views->stacks, err);
}

bool views_collect(struct views *views, const struct selection *selection, bool for_comparison,
                   struct error *err)
{
    struct collector collector = {.views = views, .selection = selection, .err = err};
    views->nested.width = 2;
    bool ok = choose_keys(&collector, for_comparison) && list_views(&collector) &&
              add_elapsed_view(&collector, for_comparison) &&
              span_nests_load(&views->spans, &selection->store, err) &&
              stack_tree_begin(&views->stacks, selection, &views->keys[0], err);
    if (ok)
        series_add_keys(&views->stacks.series, &views->keys[1]);
    ok = ok && fill_views(&collector) && finish_tree(views, err);
    free(collector.origins);
    return ok;
}

void views_deinit(struct views *views)
{
    vector_each (view, &views->list)
        view_deinit(view);
    vector_free(&views->list);
    profile_deinit(&views->profile);
    stack_tree_deinit(&views->stacks);
    vector_free(&views->series_of);
    span_nests_deinit(&views->spans);
    tuple_table_deinit(&views->nested);
    for (size_t i = 0; i < COUNT_OF(views->keys); i++)
        keys_deinit(&views->keys[i]);
    vector_free(&views->explanations.list);
    arena_deinit(&views->strings);
}
