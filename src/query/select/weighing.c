#include "query/select/weighing.h"

#include "base/embed.h"
#include "query/select/timing/elapsed.h"
#include "query/select/timing/span_items.h"
#include "store/sql_text.h"

#include <inttypes.h>

EMBED_FILE(sample_items_sql, "sql/reports/parts/sample_items.sql");
EMBED_FILE(wait_items_sql, "sql/reports/parts/wait_items.sql");
EMBED_FILE(clipped_waits_sql, "sql/reports/parts/clipped_waits.sql");
EMBED_FILE(clocks_sql, "sql/reports/parts/clocks.sql");
EMBED_FILE(running_rates_sql, "sql/reports/parts/running_rates.sql");
EMBED_FILE(wall_items_sql, "sql/reports/parts/wall_items.sql");
EMBED_FILE(wait_spans_sql, "sql/reports/parts/wait_spans.sql");
EMBED_FILE(wait_survey_sql, "sql/reports/parts/wait_survey.sql");

// The columns of wait_survey.sql.
enum {
    RECORDINGS,
    WITH_WAITS,
    WITH_CLOCKS,
    NEEDING_RATES,
    LACKING_RATES,
    WAITS,
    HAS_STACKS,
    HAS_STACKLESS,
    HAS_UNTIMED,
    LACKS_CPUS_OF_WAITS,
    LACKS_CPUS_OF_SAMPLES,
    SURVEY_COLUMNS, // that are numbers
    LACKING_WAITS = SURVEY_COLUMNS,
    LACKING_WALL_TIME,
};

static void append_waits(const char *waits, struct text *sql)
{
    sql_expand(sql, wait_items_sql, (struct sql_value[]){{"waits", waits}, {0}});
    text_append_string(sql, ",\n");
}

// A recording that did not measure the time is not one in which there was none.
static void leave_out_recordings(struct selection *selection, const char *ids)
{
    static const char others[] =
        "machine_id NOT IN (SELECT id FROM machine_info WHERE recording_id IN";
    if (*ids)
        text_format(&selection->recording_condition, " AND %s (%s))", others, ids);
    if (*ids && selection->options.compares)
        text_format(next_condition(selection), "%s (%s))", others, ids);
}

static bool survey_database(struct selection *selection, int64_t *survey, struct error *err)
{
    struct text sql = {0};
    text_append_string(&sql, "WITH ");
    append_waits("whole_waits", &sql);
    selection_expand(selection, clocks_sql, &sql);
    text_append_string(&sql, wait_survey_sql);
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    if (rows_next(&rows)) {
        for (int column = 0; column < SURVEY_COLUMNS; column++)
            survey[column] = rows_integer(&rows, column);
        bool is_wall = selection->options.weighing == WEIGH_WALL;
        leave_out_recordings(selection,
                             rows_text(&rows, is_wall ? LACKING_WALL_TIME : LACKING_WAITS));
    }
    return rows_finish(&rows);
}

static bool refuse_for_lack_of_waits(const struct store *store, struct error *err)
{
    struct rows cause = rows_start(store,
                                   "SELECT message FROM diagnostics "
                                   "WHERE kind = 'thinned' AND subject GLOB 'sched:sched_switch*'",
                                   err);
    if (rows_next(&cause))
        cause.failed = !FAIL(err, ERROR_INPUT, "%s: has no waits. %s Add --switch-events too.",
                             store->path, rows_text(&cause, 0));
    return rows_finish(&cause) && store_refuse(store, STORE_WAITS, "", "waiting", err);
}

static bool check_survey(const struct selection *selection, const int64_t *survey,
                         struct error *err)
{
    const char *path = selection->store.path;
    bool is_wall = selection->options.weighing == WEIGH_WALL;
    if (!survey[WITH_WAITS] || (is_wall && survey[LACKING_RATES] == survey[RECORDINGS]))
        return refuse_for_lack_of_waits(&selection->store, err);
    if (is_wall && !survey[WITH_CLOCKS])
        return FAIL(err, ERROR_INPUT,
                    "%s: --wall needs samples of cpu-clock or cycles; record with " RECORD_WAITS,
                    path);
    if (selection_filter(selection, FILTER_CPU) &&
        (survey[LACKS_CPUS_OF_WAITS] || (is_wall && survey[LACKS_CPUS_OF_SAMPLES])))
        return FAIL(err, ERROR_INPUT,
                    "%s: the records do not say their CPU; record with --sample-cpu", path);
    return true;
}

static void remark_on_survey(struct selection *selection, const int64_t *survey)
{
    bool is_wall = selection->options.weighing == WEIGH_WALL;
    int64_t lacking = survey[RECORDINGS] - survey[WITH_WAITS];
    if (lacking)
        selection_remark(selection,
                         "%" PRId64 " of %" PRId64
                         " recordings lack waits; record with " RECORD_WAITS,
                         lacking, survey[RECORDINGS]);
    lacking = survey[RECORDINGS] - survey[WITH_CLOCKS] + survey[LACKING_RATES];
    if (is_wall && lacking)
        selection_remark(selection,
                         "%" PRId64 " of %" PRId64 " recordings do not tell how long threads ran; "
                         "record with " RECORD_WAITS,
                         lacking, survey[RECORDINGS]);
    if (!survey[WAITS])
        selection_remark(selection,
                         "no thread left a CPU while it was recorded; to see where one already "
                         "waits, send it kill -STOP and kill -CONT while perf records");
    else if (!survey[HAS_STACKS])
        selection_remark(selection, "the waits have no stacks; record with " RECORD_WAITS
                                    ", or -e context-switches/period=1/ in place of sched_switch");
    if (survey[HAS_UNTIMED] && selection_filter(selection, FILTER_TIME))
        selection_remark(selection, "--time leaves out the sums of perf record --off-cpu, which "
                                    "have no time; record with " RECORD_WAITS);
    if (!is_wall && selection->options.event)
        selection_remark(selection, "--event has no effect on waits");
}

static bool repeat_diagnostics(struct selection *selection, struct error *err)
{
    struct rows rows = rows_start(
        &selection->store,
        "SELECT sum(count), message FROM diagnostics WHERE kind = 'waits' GROUP BY message", err);
    while (rows_next(&rows))
        selection_remark(selection, "%s (waits: %" PRId64 ")", rows_text(&rows, 1),
                         rows_integer(&rows, 0));
    return rows_finish(&rows);
}

// A pulled database has the waits as an event, whose roll-ups serve.
static bool choose_summed_waits(struct selection *selection, struct error *err)
{
    bool is_wall = selection->options.weighing == WEIGH_WALL;
    if (is_wall || selection->store.has.threads)
        return store_refuse(&selection->store, STORE_SAMPLES, "--", is_wall ? "wall" : "off-cpu",
                            err);
    return store_number(&selection->store,
                        "SELECT id FROM selected_events WHERE name = '" OFF_CPU_EVENT "'",
                        &selection->event_id, err) &&
           (selection->event_id ||
            FAIL(err, ERROR_INPUT, "%s: no waits were pulled; record with " RECORD_WAITS,
                 selection->store.path));
}

bool choose_clock(struct selection *selection, struct error *err)
{
    struct text sql = {0};
    text_append_string(&sql, "WITH ");
    selection_expand(selection, clocks_sql, &sql);
    text_append_string(&sql, " SELECT DISTINCT id, name FROM clocks JOIN selected_events ON id = "
                             "evsel_id JOIN event_info USING (id) ORDER BY samples DESC, id");
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    while (rows_next(&rows)) {
        struct text *names = rows.count == 1 ? &selection->event : &selection->other_events;
        text_format(names, "%s%s", names->length ? ", " : "", rows_text(&rows, 1));
        rows.failed = names->failed && !fail_no_memory(err);
        if (rows.count == 1)
            selection->event_id = rows_integer(&rows, 0);
    }
    return rows_finish(&rows) &&
           (rows.count || FAIL(err, ERROR_INPUT,
                               "%s: --elapsed needs samples of cpu-clock or cycles; record with "
                               "perf record -g -e cpu-clock",
                               selection->store.path));
}

bool weighing_prepare(struct selection *selection, struct error *err)
{
    if (selection->options.weighing == WEIGH_SPANS)
        return span_items_prepare(selection, err);
    if (selection->options.weighing == WEIGH_ELAPSED)
        return store_require(&selection->store, STORE_TIMES, "--", "elapsed", err) &&
               elapsed_prepare(selection, err);
    if (!weighs_time(selection))
        return true;
    if (!selection->store.has.samples)
        return choose_summed_waits(selection, err);
    int64_t survey[SURVEY_COLUMNS] = {0};
    if (!survey_database(selection, survey, err) || !check_survey(selection, survey, err))
        return false;
    selection->needs_single_items = true;
    selection->has_stackless_waits = survey[HAS_STACKLESS];
    selection->needs_rates = survey[NEEDING_RATES];
    remark_on_survey(selection, survey);
    return repeat_diagnostics(selection, err);
}

static void append_timed_items(const struct selection *selection, struct text *sql)
{
    append_waits(selection_filter(selection, FILTER_TIME) ? clipped_waits_sql : "whole_waits", sql);
    if (selection->options.weighing == WEIGH_OFF_CPU) {
        text_append_string(sql, "items AS NOT MATERIALIZED (SELECT * FROM wait_items)");
        return;
    }
    selection_expand(selection, clocks_sql, sql);
    text_append_string(sql, ",\n");
    text_append_string(sql, selection->needs_rates
                                ? running_rates_sql
                                : "rates (thread_id, nanoseconds) AS (VALUES (NULL, NULL))");
    text_format(sql, ",\n%s", wall_items_sql);
}

void weigh_items(const struct selection *selection, struct text *sql)
{
    if (weighs_time(selection))
        append_timed_items(selection, sql);
    else if (selection->options.weighing == WEIGH_SPANS)
        append_span_items(selection, sql);
    else if (selection->options.weighing == WEIGH_ELAPSED)
        append_elapsed_items(selection, sql);
    else
        selection_expand(selection, sample_items_sql, sql);
}

bool items_are_sums(const struct selection *selection, bool *are_sums, struct error *err)
{
    int64_t found = 0;
    bool ok = store_number(&selection->store,
                           "SELECT 1 FROM recordings WHERE input_format GLOB '*folded*' "
                           "OR input_format GLOB '*pprof*'",
                           &found, err);
    *are_sums = found;
    return ok;
}

const char *weight_unit(const struct selection *selection, const char *of_event)
{
    return selection->options.weight ? "units" : weighs_time(selection) ? "nanoseconds" : of_event;
}

const char *weight_name(const struct selection *selection)
{
    if (selection->options.weight)
        return selection->options.weight;
    if (selection->options.weighing == WEIGH_ELAPSED)
        return "elapsed";
    if (!weighs_time(selection))
        return text_string(&selection->event);
    return selection->options.weighing == WEIGH_WALL ? "wall" : "off-cpu";
}

const char *weighing_spans(const struct selection *selection)
{
    return weighs_time(selection) && selection->store.has.samples ? wait_spans_sql : "recordings";
}
