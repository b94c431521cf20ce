// Functions by their change between two databases, and the gate on that change.
#include "base/embed.h"
#include "query/compare/pairs.h"
#include "query/group/sql_costs.h"
#include "query/reports/query.h"
#include "query/select/weighing.h"
#include "store/formats.h"

EMBED_FILE(diff_sql, "sql/reports/diff.sql");
EMBED_FILE(pairs_sql, "sql/reports/parts/pairs.sql");

enum {
    MOVED_PERCENT_WORTH_A_HINT = 20,
};

static const struct text_column share_columns[] = {
    {"Self", "self_change", STYLE_CHANGE},
    {"Before", "self_percent_before", STYLE_PERCENT},
    {"After", "self_percent_after", STYLE_PERCENT},
    {"Total", "total_change", STYLE_CHANGE},
    {"DSO", "dso", STYLE_NAME},
    {"Function", "function", STYLE_NAME},
    {0},
};

static const struct text_column absolute_columns[] = {
    {"Self", "shown_change", STYLE_COUNT},
    {"Growth", "shown_growth", STYLE_COUNT},
    {"Before", "shown_before", STYLE_COUNT},
    {"After", "shown_after", STYLE_COUNT},
    {"p", "shown_p_value", STYLE_COUNT},
    {"Total", "shown_total_change", STYLE_COUNT},
    {"DSO", "dso", STYLE_NAME},
    {"Function", "function", STYLE_NAME},
    {0},
};

static bool append_side(struct query *query, const char *name, const struct selection *selection,
                        const char *schema, struct error *err)
{
    struct key_list keys = comparison_keys(query->request->ignores_dso);
    struct text sql = {0};
    bool ok = store_present(&selection->store, schema, &sql, err);
    text_append_string(&sql, ",\n");
    sql_costs_by_keys(selection, &keys, &sql);
    query_define(query, name, query_keep(query, &sql));
    return ok;
}

// The second side's query is like the first's, after tables that hide the first database's.
static bool print_query(struct query *query, struct error *err)
{
    const struct selection *after = query->request->after;
    if (query->request->is_absolute)
        return FAIL(err, ERROR_USAGE,
                    "--sql cannot say --absolute or --fail-above: SQLite has no t-distribution; "
                    "--format csv gives their rows");
    if (!append_side(query, "before", query->selection, NULL, err) ||
        !append_side(query, "after", after, "second", err))
        return false;
    const char *path = sqlite3_db_filename(after->store.db, "main");
    query_define(query, "after_path", query_quote(query, path, strlen(path)));
    query_define(query, "shares",
                 query_expand(query, "SELECT key_0 AS function, key_1 AS dso, 100.0 * "
                                     "self_{weight} / max(whole.{weight}, 1) AS self,\n"
                                     "       100.0 * total_{weight} / max(whole.{weight}, 1) AS "
                                     "total\nFROM whole CROSS JOIN keyed_costs"));
    query_define(query, "pairs", query_expand(query, pairs_sql));
    return query_print(query, diff_sql, NULL, NULL, err);
}

static bool choose_wording(struct query *query, struct wording *wording, struct error *err)
{
    const struct selection *selection = query->selection;
    int64_t is_clock;
    if (!store_number(query->store,
                      query_format(query,
                                   "SELECT unit = 'nanoseconds' FROM event_info WHERE id = %lld",
                                   (long long)selection->event_id),
                      &is_clock, err))
        return false;
    const char *what = selection->options.weighing == WEIGH_WALL ? "wall time"
                       : weighs_time(selection)                  ? "off-CPU time"
                                                                 : text_string(&selection->event);
    bool by_samples = selection->options.by_samples;
    *wording = (struct wording){
        .event = by_samples ? query_format(query, "%s samples", what) : what,
        .is_time = !by_samples && (is_clock || weighs_time(selection)),
        .is_markdown = query->request->format == FORMAT_MARKDOWN,
    };
    return true;
}

// A table for programs stays plain, so there the words are remarks.
static bool print_lines(struct query *query, struct text *lines, struct error *err)
{
    enum report_format format = query->request->format;
    struct text *pending = &query->output->pending;
    pending->failed |= lines->failed;
    for (const char *line = text_string(lines), *end; (end = strchr(line, '\n')); line = end + 1) {
        if (format_is_for_people(format))
            text_format(pending, "%s%.*s\n", format == FORMAT_MARKDOWN ? "- " : "",
                        (int)(end - line), line);
        else
            query->output->note("%.*s", (int)(end - line), line);
    }
    text_append_string(pending, format_is_for_people(format) ? "\n" : "");
    text_deinit(lines);
    return output_flush(query->output, err);
}

static bool print_summary(struct query *query, const struct gate *gate,
                          const struct wording *wording, struct error *err)
{
    const struct report_request *request = query->request;
    const struct observed *wholes = gate->comparison->whole.self;
    // A gate that passes for want of samples would hide a broken job.
    if (request->is_gate && !(wholes[BEFORE].samples && wholes[AFTER].samples))
        return FAIL(err, ERROR_INPUT,
                    "%s: no samples were selected, so --fail-above has nothing to compare",
                    (wholes[BEFORE].samples ? request->after : request->selection)->store.path);
    struct text lines = {0};
    summarise_totals(gate, wording, &lines);
    if (request->is_absolute)
        summarise_limits(gate, request->is_gate, &lines);
    if (request->is_gate)
        query->output->has_regression = summarise_verdict(gate, wording, &lines);
    return print_lines(query, &lines, err);
}

static bool hint_at_moved(const struct comparison *comparison, const struct output *output,
                          struct error *err)
{
    double percent;
    if (!comparison_share_of_moved(comparison, &percent))
        return fail_no_memory(err);
    if (percent >= MOVED_PERCENT_WORTH_A_HINT)
        output->note("%.0f%% of the cost is in functions that match only by name, as their DSO's "
                     "differs; try --ignore-dso",
                     percent);
    return true;
}

static bool print_comparison(struct query *query, const struct comparison *comparison,
                             struct error *err)
{
    const struct report_request *request = query->request;
    struct gate gate = {comparison, request->min_percent, request->allowed_growth, 0};
    gate_count_tests(&gate);
    query_define(query, "pairs", "WITH pairs AS NOT MATERIALIZED (SELECT * FROM temp.pairs)");
    if (request->is_absolute) {
        query_define(query, "more_columns",
                     format_is_for_people(request->format) ? ", " SHOWN_COLUMNS
                                                           : ", " ABSOLUTE_COLUMNS);
        query_define(
            query, "first_order",
            query_expand(query, "{sort}_certain DESC, abs({sort}_after - {sort}_before) DESC, "));
    }
    struct wording wording;
    struct pairs pairs = {.gate = &gate, .wording = &wording};
    struct text_layout layout = {.columns =
                                     request->is_absolute ? absolute_columns : share_columns};
    return choose_wording(query, &wording, err) && print_summary(query, &gate, &wording, err) &&
           pairs_create(&pairs, query->store, err) &&
           query_print_table(query, diff_sql, &layout, err) &&
           hint_at_moved(comparison, query->output, err);
}

bool run_diff(struct query *query, struct error *err)
{
    const struct report_request *request = query->request;
    query_define(query, "more_columns", "");
    query_define(query, "first_order", "");
    if (request->format == FORMAT_SQL)
        return print_query(query, err);
    struct comparison comparison = {.ignores_dso = request->ignores_dso,
                                    .keeps_runs_apart = request->is_absolute};
    bool ok = comparison_add_side(&comparison, BEFORE, request->selection, err) &&
              comparison_add_side(&comparison, AFTER, request->after, err) &&
              print_comparison(query, &comparison, err);
    comparison_deinit(&comparison);
    return ok;
}
