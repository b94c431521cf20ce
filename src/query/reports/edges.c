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
           query_print_table(query, edges_sql, of_callers ? &callers_layout : &callees_layout, err);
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
