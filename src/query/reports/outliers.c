// Where a host, a thread or any other group spends its time unlike the others.
#include "base/embed.h"
#include "query/group/key_costs.h"
#include "query/group/sql_costs.h"
#include "query/reports/query.h"
#include "query/select/stable_functions.h"
#include "query/select/weighing.h"

EMBED_FILE(outliers_sql, "sql/reports/outliers.sql");

static const struct text_column shares[] = {
    {"Change", "difference", STYLE_CHANGE},
    {"Share", "percent", STYLE_PERCENT},
    {"Typical", "typical_percent", STYLE_PERCENT},
};

static bool check_keys(const struct key_list *keys, struct error *err)
{
    return (keys->count && keys->count < MOST_KEYS && !keys_read_frames(keys)) ||
           FAIL(err, ERROR_USAGE,
                "outliers needs --by with the groups to compare, as in --by host, --by thread or "
                "--by label:zone; it adds the function itself");
}

static bool print(struct query *query, const struct key_list *keys, struct error *err)
{
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {0};
    memcpy(columns, shares, sizeof shares);
    query_define_keys(query, columns + COUNT_OF(shares));
    columns[COUNT_OF(shares) + keys->count - 1] =
        (struct text_column){"Function", "function", STYLE_NAME};
    query_define(query, "function", query_format(query, "key_%zu", keys->count - 1));
    query->no_rows = "all that is selected is one group, so there are no others to compare it with";

    struct key_costs costs = {0};
    struct text sql = {0};
    bool are_sums, ok = items_are_sums(query->selection, &are_sums, err);
    query_define(query, "count", ok && are_sums ? "period" : "samples");
    if (query->request->format == FORMAT_SQL)
        sql_costs_by_keys(query->selection, keys, &sql);
    else
        ok = ok && key_costs_count(&costs, query->selection, keys, err) &&
             key_costs_define(&costs, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    ok = ok &&
         query_print_table(query, outliers_sql, &(struct text_layout){.columns = columns}, err);
    key_costs_deinit(&costs);
    return ok;
}

static bool run(struct query *query, struct error *err)
{
    struct key_list keys = query->selection->keys;
    struct stable_names names = {0};
    bool ok = check_keys(&keys, err) && stable_functions_load(&names, query->store, NULL, err);
    if (ok)
        keys.items[keys.count++] = stable_function_key(&names);
    ok = ok && print(query, &keys, err);
    stable_names_deinit(&names);
    return ok;
}

const struct report outliers_report = {
    .name = "outliers",
    .synopsis = "--by KEY",
    .summary = "where one host or other group is unlike the rest",
    .takes = TAKES_LIST | TAKES_SORT | TAKES_HIDING | TAKES_KEYS,
    .compares = true,
    .text_rows = 30,
    .run = run,
};
