// Functions by cost, or whatever else --by names.
#include "base/embed.h"
#include "query/group/key_costs.h"
#include "query/group/sql_costs.h"
#include "query/reports/query.h"

EMBED_FILE(top_sql, "sql/reports/top.sql");
EMBED_FILE(top_by_sql, "sql/reports/top_by.sql");

enum {
    COST_COLUMN_COUNT = 3,
};

static const struct text_column columns[] = {
    {"Self", "self_percent", STYLE_PERCENT},  {"Total", "total_percent", STYLE_PERCENT},
    {"Samples", "self_samples", STYLE_COUNT}, {"DSO", "dso", STYLE_NAME},
    {"Function", "label", STYLE_NAME},        {0},
};

static bool run_by_keys(struct query *query, struct error *err)
{
    struct text_column keyed[MOST_TEXT_COLUMNS + 1] = {0};
    memcpy(keyed, columns, COST_COLUMN_COUNT * sizeof *keyed);
    query_define_keys(query, keyed + COST_COLUMN_COUNT);

    struct key_costs costs = {0};
    struct text sql = {0};
    bool ok = true;
    if (query->request->format == FORMAT_SQL)
        sql_costs_by_keys(query->selection, &query->selection->keys, &sql);
    else
        ok = key_costs_count(&costs, query->selection, &query->selection->keys, err) &&
             key_costs_define(&costs, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    ok = ok && query_print_table(query, top_by_sql, &(struct text_layout){.columns = keyed}, err);
    key_costs_deinit(&costs);
    return ok;
}

static bool run(struct query *query, struct error *err)
{
    if (query->selection->keys.count)
        return run_by_keys(query, err);
    return query_define_costs(query, 0, err) &&
           query_print_table(query, top_sql, &(struct text_layout){.columns = columns}, err);
}

const struct report top_report = {
    .name = "top",
    .summary = "functions by cost, or whatever else --by names",
    .takes = TAKES_LIST | TAKES_SORT | TAKES_HIDING | TAKES_KEYS,
    .text_rows = 30,
    .run = run,
};
