// Functions by cost.
#include "base/embed.h"
#include "query/reports/query.h"

EMBED_FILE(top_sql, "sql/reports/top.sql");

static const struct text_column columns[] = {
    {"Self", "self_percent", STYLE_PERCENT},  {"Total", "total_percent", STYLE_PERCENT},
    {"Samples", "self_samples", STYLE_COUNT}, {"DSO", "dso", STYLE_NAME},
    {"Function", "label", STYLE_NAME},        {0},
};
static const struct text_layout layout = {.columns = columns};

static bool run(struct query *query, struct error *err)
{
    return query_define_costs(query, 0, err) && query_print_table(query, top_sql, &layout, err);
}

const struct report top_report = {
    .name = "top",
    .summary = "functions by cost",
    .takes = TAKES_LIST | TAKES_SORT,
    .text_rows = 30,
    .run = run,
};
