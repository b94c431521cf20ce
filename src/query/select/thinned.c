#include "query/select/thinned.h"

#include "base/embed.h"
#include "base/thinning.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>

EMBED_FILE(thinned_events_sql, "sql/reports/parts/thinned_events.sql");
EMBED_FILE(thinned_clocks_sql, "sql/reports/parts/clocks.sql");

enum {
    NAME,
    IS_TRACEPOINT,
    IS_OF_WAITS,
    OPTION,
    SAMPLES,
    PERIOD,
    UNIT,
    RECORDINGS,
};

// `which` is a condition on `evsel_id`, `is_of_waits` and `counts_time`, and may have
// {event}.
static struct rows thinned_events(const struct selection *selection, const char *which,
                                  struct error *err)
{
    struct text condition = {0}, sql = {0};
    selection_expand(selection, which, &condition);
    sql_expand(&sql, thinned_events_sql,
               (struct sql_value[]){{"which", text_string(&condition)},
                                    {"recordings", text_string(&selection->recording_condition)},
                                    {0}});
    sql.failed |= condition.failed;
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&condition);
    text_deinit(&sql);
    return rows;
}

static bool describe(struct rows *row, bool as_waits, struct text *out)
{
    text_clear(out);
    text_format(out, "%s was sampled with %s%s: ", rows_text(row, NAME), rows_text(row, OPTION),
                rows_text(row, RECORDINGS));
    if (as_waits)
        text_append_string(out, "most waits lack their stack or their waker, or are left out, and "
                                "the others are no fair sample");
    else
        text_format(out,
                    "%" PRId64 " samples stand for about %" PRId64 " %s. Periods and "
                    "shares are estimates; a count of samples, or a plain sum of a field, is not "
                    "the total",
                    rows_integer(row, SAMPLES), rows_integer(row, PERIOD), rows_text(row, UNIT));
    text_format(out, ". %s", thinning_remedy(rows_integer(row, IS_TRACEPOINT)));
    row->failed = out->failed && !fail_no_memory(row->err);
    return !row->failed;
}

static bool remark_on_half_clocks(struct selection *selection, struct error *err)
{
    struct text sql = {0};
    text_append_string(&sql, "WITH ");
    selection_expand(selection, thinned_clocks_sql, &sql);
    text_format(&sql,
                " SELECT DISTINCT name, counts_time FROM half_clocks "
                "JOIN selected_events ON id = evsel_id WHERE 1%s",
                text_string(&selection->recording_condition));
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    while (rows_next(&rows))
        selection_remark(selection,
                         "%s samples only user code, or only the kernel; the other running time "
                         "is %s. Record as root, and without :u or :k, to see its stacks",
                         rows_text(&rows, 0),
                         rows_integer(&rows, 1)
                             ? "under [no stack]"
                             : "spread over those samples, which -e cpu-clock avoids");
    return rows_finish(&rows);
}

bool remark_on_thinned_events(struct selection *selection, struct error *err)
{
    bool as_waits =
        weighs_time(selection) || strcmp(text_string(&selection->event), OFF_CPU_EVENT) == 0;
    struct text remark = {0};
    struct rows rows =
        thinned_events(selection, as_waits ? "is_of_waits" : "evsel_id = {event}", err);
    while (rows_next(&rows) && describe(&rows, as_waits, &remark))
        selection_remark(selection, "%s", text_string(&remark));
    text_deinit(&remark);
    return rows_finish(&rows) &&
           (selection->options.weighing != WEIGH_WALL || remark_on_half_clocks(selection, err));
}

bool note_thinned_events(const struct selection *selection, enum other_events which,
                         void (*note)(const char *format, ...), struct error *err)
{
    static const char *const conditions[][2] = {
        [EVENTS_OF_WAITS] = {"is_of_waits AND evsel_id <> {event}", "FALSE"},
        [ALL_EVENTS] = {"evsel_id <> {event}", "NOT is_of_waits"},
    };
    struct text remark = {0};
    struct rows rows = thinned_events(selection, conditions[which][weighs_time(selection)], err);
    while (rows_next(&rows) && describe(&rows, rows_integer(&rows, IS_OF_WAITS), &remark))
        note("%s: %s", selection->store.path, text_string(&remark));
    text_deinit(&remark);
    return rows_finish(&rows);
}

bool find_occurrences(const struct selection *selection, struct text *sql, struct error *err)
{
    struct rows rows = thinned_events(selection, "evsel_id = {event} AND NOT counts_time", err);
    if (!weighs_time(selection) && rows_next(&rows))
        selection_expand(selection,
                         "iif(machine_id IN (SELECT machine_info.id FROM machine_info "
                         "JOIN recording_events USING (recording_id) "
                         "WHERE thinned AND evsel_id = {event}), period, 1)",
                         sql);
    return rows_finish(&rows) && (!sql->failed || fail_no_memory(err));
}
