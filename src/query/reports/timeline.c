// Cost over time, with the waits beside it.
#include "base/embed.h"
#include "query/group/slice_costs.h"
#include "query/reports/query.h"
#include "query/select/thinned.h"
#include "query/select/typed.h"
#include "query/select/weighing.h"

#include <inttypes.h>

EMBED_FILE(timeline_sql, "sql/reports/timeline.sql");
EMBED_FILE(timeline_bars_sql, "sql/reports/parts/timeline_bars.sql");

static void define_keys(struct query *query)
{
    const struct key_list *keys = &query->selection->keys;
    struct text names = {0}, named = {0};
    for (size_t i = 0; i < keys->count; i++) {
        text_format(&names, ", key_%zu", i);
        text_format(&named, ", shown_series.key_%zu AS ", i);
        sql_quote(&named, keys->items[i].name, strlen(keys->items[i].name));
    }
    query_define(query, "more_key_names", query_keep(query, &names));
    query_define(query, "series_keys", query_keep(query, &named));
    // With no keys there is a series even if it is empty.
    query_define(query, "only_series", keys->count ? "" : " UNION ALL SELECT 1, 0, 0");
}

static void define_bars(struct query *query, int64_t step, bool has_two)
{
    int decimals = 0;
    for (int64_t unit = BILLION; step % unit; unit /= 10)
        decimals++;
    query_define(query, "decimals", query_format(query, "%d", decimals));
    query_define(query, "clock_seconds", decimals ? "%f" : "%S");
    query_define_bar(query, 1 + has_two);
    query_define(query, "ran",
                 weighs_time(query->selection) ? "period - waiting_ns"
                                               : query_expand(query, "{weight}"));
    query_define(query, "rows", query_expand(query, timeline_bars_sql));
}

// The nanoseconds of running that a unit of `running` stands for, or 0 if none.
static bool find_running_unit(struct slice_costs *costs, int64_t *unit, struct error *err)
{
    const struct selection *selection = costs->selection;
    const struct selection_options *options = &selection->options;
    *unit = costs->runs_by_period = options->weighing == WEIGH_WALL && !options->weight;
    if (weighs_time(selection))
        return true;
    struct text sql = {0};
    selection_expand(selection,
                     "SELECT is_clock, iif(is_clock OR bare_name GLOB '*cycles', coalesce(1e9 / "
                     "sample_freq, is_clock * sample_period), 0) FROM (SELECT *, bare_name IN "
                     "('cpu-clock', 'task-clock') AS is_clock FROM event_info) WHERE id = {event}",
                     &sql);
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    if (rows_next(&rows)) {
        costs->runs_by_period = rows_integer(&rows, 0) && !options->weight && !selection->elapsed;
        *unit = costs->runs_by_period ? 1 : rows_integer(&rows, 1);
    }
    return rows_finish(&rows);
}

static void choose_columns(struct query *query, bool has_waits, bool has_threads,
                           struct text_column *column)
{
    const struct selection *selection = query->selection;
    query_define_keys(query, column);
    column += selection->keys.count;
    *column++ = (struct text_column){"Start", "seconds", STYLE_COUNT};
    *column++ = (struct text_column){"Clock", "local_time", STYLE_WORD};
    if (!weighs_time(selection))
        *column++ = (struct text_column){"Samples", "samples", STYLE_COUNT};
    else if (selection->options.weighing == WEIGH_WALL)
        *column++ = (struct text_column){"Ran", "ran", STYLE_DURATION};
    if (has_threads)
        *column++ = (struct text_column){"Threads", "threads", STYLE_COUNT};
    *column++ = (struct text_column){has_waits ? "Running" : "Cost", "running_bar", STYLE_WORD};
    if (has_waits) {
        *column++ = (struct text_column){"Waited", "waiting_ns", STYLE_DURATION};
        *column++ = (struct text_column){"Waiting", "waiting_bar", STYLE_WORD};
    }
    if (keys_find(&selection->keys, "function") < 0)
        *column = (struct text_column){"Function", "function", STYLE_NAME};
}

static bool print_costs(struct query *query, struct slice_costs *costs, struct error *err)
{
    const struct selection *selection = query->selection;
    struct text sql = {0};
    int64_t unit;
    if (!find_running_unit(costs, &unit, err))
        return false;
    query_define(query, "running_unit", unit ? query_format(query, "%" PRId64 ".0", unit) : "NULL");
    bool ok = true, has_waits = costs->waits || weighs_time(selection);
    if (query->request->format == FORMAT_SQL)
        slice_costs_in_sql(costs, &sql);
    else
        ok = slice_costs_count(costs, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    query_define(query, "step", query_format(query, "%" PRId64, costs->slices->step));
    query_define(query, "has_waits", has_waits ? "1" : "0");
    define_keys(query);
    // A key called `function` is the hottest too.
    query_define(query, "hottest", keys_find(&selection->keys, "function") < 0 ? ", function" : "");
    query_define(query, "rows", "SELECT * FROM timeline");
    if (format_is_for_people(query->request->format))
        define_bars(query, costs->slices->step,
                    has_waits && selection->options.weighing != WEIGH_OFF_CPU);
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {0};
    choose_columns(query, has_waits, unit, columns);
    return ok &&
           query_print_table(query, timeline_sql, &(struct text_layout){.columns = columns}, err);
}

// The limit is on series, and the report is empty if they are.
static void explain(struct query *query, const struct slice_costs *costs)
{
    if (costs->untimed)
        query->output->note("%s: %" PRIu64
                            " of the selected samples have no time, and are left out",
                            query->store->path, costs->untimed);
    query->limited = "series";
    query->row_count = costs->table.words.count ? query->row_count / costs->slices->count : 0;
}

static bool note_missing_waits(struct query *query, struct error *err)
{
    int64_t count;
    if (!store_number(query->store,
                      "SELECT sum(count) FROM diagnostics WHERE kind = 'waits' AND subject IN "
                      "('--switch-events', 'missing ends', 'unknown threads', 'silent threads')",
                      &count, err))
        return false;
    if (count)
        query->output->note("%s: %" PRId64 " waits are left out; info says why", query->store->path,
                            count);
    return note_thinned_events(query->selection, EVENTS_OF_WAITS, query->output->note, err);
}

static bool run(struct query *query, struct error *err)
{
    const struct selection *selection = query->selection;
    struct selection waits = {0};
    struct time_slices slices = {0};
    struct slice_costs costs = {.selection = selection, .slices = &slices};
    bool has_waits = !weighs_time(selection) && selection->store.has.waits;
    bool ok = !has_waits || (selection_borrow_for_waits(&waits, selection, err) &&
                             note_missing_waits(query, err));
    costs.waits = has_waits ? &waits : NULL;
    ok = ok && time_slices_init(&slices, selection, err) &&
         time_slices_choose_step(&slices, query->request->step, err) &&
         (slices.shown.count || store_require(query->store, STORE_TIMES, "", "timeline", err)) &&
         print_costs(query, &costs, err);
    if (ok)
        explain(query, &costs);
    slice_costs_deinit(&costs);
    time_slices_deinit(&slices);
    text_deinit(&waits.items);
    return ok;
}

const struct report timeline_report = {
    .name = "timeline",
    .summary = "cost over time, and waiting beside it",
    .takes = TAKES_LIST | TAKES_HIDING | TAKES_KEYS | TAKES_STEP,
    .needs_single_items = true,
    .text_rows = 10,
    .run = run,
};
