// Functions by their change between two databases, and the gate on that change.
#include "base/embed.h"
#include "query/compare/pairs.h"
#include "query/group/sql_costs.h"
#include "query/reports/query.h"
#include "query/select/expressions.h"
#include "query/select/stable_functions.h"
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
    {0},
};

static const struct text_column absolute_columns[] = {
    {"Self", "shown_change", STYLE_COUNT},
    {"Growth", "shown_growth", STYLE_COUNT},
    {"Before", "shown_before", STYLE_COUNT},
    {"After", "shown_after", STYLE_COUNT},
    {"p", "shown_p_value", STYLE_COUNT},
    {"Total", "shown_total_change", STYLE_COUNT},
    {0},
};

// Fills the columns of the text, and defines those of the keys.
static void define_columns(struct query *query, struct text_column *columns)
{
    const struct text_column *cost = query->request->is_absolute ? absolute_columns : share_columns;
    while (cost->heading)
        *columns++ = *cost++;
    if (query->selection->keys.count) {
        query_define_keys(query, columns);
        return;
    }
    columns[0] = (struct text_column){"DSO", "dso", STYLE_NAME};
    columns[1] = (struct text_column){"Function", "function", STYLE_NAME};
    query_define(query, "key_names", "key_0, key_1");
    query_define(query, "key_columns", "key_0 AS function, key_1 AS dso");
}

static bool append_side(struct query *query, const char *name, const struct selection *selection,
                        const char *schema, const struct key_list *keys, struct error *err)
{
    struct text sql = {0};
    bool ok = store_present(&selection->store, schema, &sql, err);
    text_append_string(&sql, ",\n");
    sql_costs_by_keys(selection, keys, &sql);
    query_define(query, name, query_keep(query, &sql));
    return ok;
}

// The second side's query is like the first's, after tables that hide the first database's.
static bool print_query(struct query *query, const struct comparison *comparison, struct error *err)
{
    const struct key_list *keys = &comparison->keys;
    const struct selection *after = query->request->after;
    if (query->request->is_absolute)
        return FAIL(err, ERROR_USAGE,
                    "--sql cannot say --absolute or --fail-above: SQLite has no t-distribution; "
                    "--format csv gives their rows");
    const char *path = sqlite3_db_filename(after->store.db, "main");
    if (expressions_call_stack_functions(&after->options) &&
        strcmp(path, sqlite3_db_filename(query->store->db, "main")) != 0)
        return FAIL(err, ERROR_USAGE,
                    "--sql cannot say a stack_* function for a second database, as they read only "
                    "the first; use paths_under, --focus or --ignore");
    if (!append_side(query, "before", query->selection, NULL, keys, err) ||
        !append_side(query, "after", after, "second", keys, err))
        return false;
    query_define(query, "after_path", query_quote(query, path, strlen(path)));
    query_define(query, "shares",
                 query_expand(query, "SELECT {key_names}, 100.0 * "
                                     "self_{weight} / max(whole.{weight}, 1) AS self,\n"
                                     "       100.0 * total_{weight} / max(whole.{weight}, 1) AS "
                                     "total\nFROM whole CROSS JOIN keyed_costs"));
    query_define(query, "pairs", query_expand(query, pairs_sql));
    return query_print(query, diff_sql, NULL, NULL, err);
}

static bool choose_wording(struct query *query, const struct selection *selection,
                           struct wording *wording, struct error *err)
{
    int64_t is_clock;
    if (!store_number(&selection->store,
                      query_format(query,
                                   "SELECT unit = 'nanoseconds' FROM event_info WHERE id = %lld",
                                   (long long)selection->event_id),
                      &is_clock, err))
        return false;
    const char *what = selection->options.weight
                           ? query_format(query, "weight %s", selection->options.weight)
                       : selection->options.weighing == WEIGH_WALL ? "wall time"
                       : weighs_time(selection)                    ? "off-CPU time"
                                                                   : text_string(&selection->event);
    bool by_samples = selection->options.by_samples;
    *wording = (struct wording){
        .event = by_samples ? query_format(query, "%s samples", what) : what,
        .is_time =
            !by_samples && !selection->options.weight && (is_clock || weighs_time(selection)),
        .is_markdown = query->request->format == FORMAT_MARKDOWN,
    };
    return true;
}

static bool check_units(const struct report_request *request, const struct wording *wording,
                        struct error *err)
{
    return !request->is_absolute || wording[BEFORE].is_time == wording[AFTER].is_time ||
           FAIL(err, ERROR_USAGE,
                "the costs of %s and %s have different units; compare their shares, "
                "without --absolute and --fail-above",
                wording[BEFORE].event, wording[AFTER].event);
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
        summarise_limits(gate, &lines);
    if (request->is_gate) {
        summarise_verdict(gate, wording, &lines);
        query->output->has_regression = gate->verdict == VERDICT_REGRESSED;
        query->output->is_inconclusive = gate->verdict == VERDICT_INCONCLUSIVE;
    }
    return print_lines(query, &lines, err);
}

static bool hint_at_moved(const struct comparison *comparison, const struct output *output,
                          struct error *err)
{
    double percent;
    if (comparison->is_grouped)
        return true;
    if (!comparison_share_of_moved(comparison, &percent))
        return fail_no_memory(err);
    if (percent >= MOVED_PERCENT_WORTH_A_HINT)
        output->note("%.0f%% of the cost is in functions that match only by name, as their DSO's "
                     "differs; try --ignore-dso",
                     percent);
    return true;
}

static bool print_comparison(struct query *query, const struct comparison *comparison,
                             const struct text_column *columns, struct error *err)
{
    const struct report_request *request = query->request;
    struct gate gate = {.comparison = comparison,
                        .min_percent = request->min_percent,
                        .allowed_percent = request->allowed_growth};
    gate_prepare(&gate);
    query_define(query, "pairs", "WITH pairs AS NOT MATERIALIZED (SELECT * FROM temp.pairs)");
    if (request->is_absolute) {
        query_define(query, "more_columns",
                     format_is_for_people(request->format) ? ", " SHOWN_COLUMNS
                                                           : ", " ABSOLUTE_COLUMNS);
        query_define(
            query, "first_order",
            query_expand(query, "{sort}_certain DESC, abs({sort}_after - {sort}_before) DESC, "));
    }
    struct wording wording[SIDE_COUNT];
    struct pairs pairs = {.gate = &gate, .wording = wording};
    struct text_layout layout = {.columns = columns};
    bool ok = (!request->is_gate || gate_decide(&gate) || fail_no_memory(err)) &&
              choose_wording(query, request->selection, &wording[BEFORE], err) &&
              choose_wording(query, request->after, &wording[AFTER], err) &&
              check_units(request, wording, err) && print_summary(query, &gate, wording, err) &&
              pairs_create(&pairs, query->store, err) &&
              query_print_table(query, diff_sql, &layout, err) &&
              hint_at_moved(comparison, query->output, err);
    pairs_deinit(&pairs);
    gate_deinit(&gate);
    return ok;
}

static bool run(struct query *query, struct error *err)
{
    const struct report_request *request = query->request;
    query_define(query, "more_columns", "");
    query_define(query, "first_order", "");
    struct stable_names names = {0};
    struct comparison comparison = {.stable = &names,
                                    .ignores_dso = request->ignores_dso,
                                    .keeps_runs_apart = request->is_absolute};
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {0};
    define_columns(query, columns);
    bool ok = stable_functions_load(&names, query->store, &request->after->store, err) &&
              comparison_choose_keys(&comparison, request->selection, request->after, err);
    if (request->format == FORMAT_SQL)
        ok = ok && print_query(query, &comparison, err);
    else
        ok = ok && comparison_add_side(&comparison, BEFORE, request->selection, err) &&
             comparison_add_side(&comparison, AFTER, request->after, err) &&
             print_comparison(query, &comparison, columns, err);
    comparison_deinit(&comparison);
    stable_names_deinit(&names);
    return ok;
}

const struct report diff_report = {
    .name = "diff",
    .operand = OPERAND_DATABASE,
    .synopsis = "AFTER.db",
    .summary = "functions by their change; with -o, a flame graph",
    .takes = TAKES_LIST | TAKES_SORT | TAKES_OUTPUT | TAKES_HIDING | TAKES_COMPARISON | TAKES_GATE |
             TAKES_MIN_PERCENT | TAKES_KEYS | TAKES_KEYS_AS_FRAMES,
    .compares = true,
    .text_rows = 30,
    .run = run,
    .ending = ".html",
};
