// What calls a function, and what it calls.
#include "base/embed.h"
#include "query/reports/query.h"

EMBED_FILE(edges_sql, "sql/reports/edges.sql");

static const struct text_column callers_columns[] = {
    {"Share", "percent", STYLE_PERCENT},    {"Of callee", "percent_of_callee", STYLE_PERCENT},
    {"Samples", "samples", STYLE_COUNT},    {"DSO", "caller_dso", STYLE_NAME},
    {"Caller", "caller_label", STYLE_NAME}, {0},
};
static const struct text_layout callers_layout = {
    .columns = callers_columns, .group_title = "Callers of", .group_prefix = "callee_"};

static const struct text_column callees_columns[] = {
    {"Share", "percent", STYLE_PERCENT},    {"Of caller", "percent_of_caller", STYLE_PERCENT},
    {"Samples", "samples", STYLE_COUNT},    {"DSO", "callee_dso", STYLE_NAME},
    {"Callee", "callee_label", STYLE_NAME}, {0},
};
static const struct text_layout callees_layout = {
    .columns = callees_columns, .group_title = "Callees of", .group_prefix = "caller_"};

static bool remark_on_gaps(struct query *query, struct error *err)
{
    const char *sql =
        query_expand(query, "SELECT 1 FROM symbol_kinds AS gap CROSS JOIN call_paths AS callee "
                            "CROSS JOIN call_paths AS caller ON caller.id = callee.parent_id "
                            "WHERE gap.kind = 'skipped' AND {this}.symbol_id IN {wanted} "
                            "AND {other}.symbol_id = gap.id LIMIT 1");
    int64_t has_gaps = false;
    if (!sql)
        return fail_no_memory(err);
    if (!store_number(query->store, sql, &has_gaps, err))
        return false;
    if (has_gaps)
        query->output->note("some stacks have [skipped] in the place of %s's %s, and no row counts "
                            "those; perf record --call-graph dwarf leaves no gaps",
                            query->request->name, query->request->report->name);
    return true;
}

static bool run(struct query *query, struct error *err)
{
    const struct report_request *request = query->request;
    bool of_callers = request->report == &callers_report;
    query_define(query, "this", of_callers ? "callee" : "caller");
    query_define(query, "other", of_callers ? "caller" : "callee");
    query->no_rows = query_format(query, "%s has no %s in the selected samples", request->name,
                                  request->report->name);
    return query_find_functions(query, request->name, err) &&
           query_define_costs(query, COSTS_OF_EDGES, err) &&
           query_print_table(query, edges_sql, of_callers ? &callers_layout : &callees_layout,
                             err) &&
           remark_on_gaps(query, err);
}

const struct report callers_report = {
    .name = "callers",
    .operand = OPERAND_FUNCTION,
    .synopsis = "NAME",
    .summary = "what calls a function",
    .takes = TAKES_LIST | TAKES_HIDING,
    .run = run,
};

const struct report callees_report = {
    .name = "callees",
    .operand = OPERAND_FUNCTION,
    .synopsis = "NAME",
    .summary = "what a function calls",
    .takes = TAKES_LIST | TAKES_HIDING,
    .run = run,
};
