// Functions by their change between two databases.
#include "base/embed.h"
#include "query/group/spelled_costs.h"
#include "query/reports/query.h"
#include "rows/tables.h"

EMBED_FILE(diff_sql, "sql/reports/diff.sql");
EMBED_FILE(shares_sql, "sql/reports/parts/shares.sql");

static const struct text_column columns[] = {
    {"Self", "self_change", STYLE_CHANGE},
    {"Before", "self_percent_before", STYLE_PERCENT},
    {"After", "self_percent_after", STYLE_PERCENT},
    {"Total", "total_change", STYLE_CHANGE},
    {"DSO", "dso", STYLE_NAME},
    {"Function", "function", STYLE_NAME},
    {0},
};
static const struct text_layout layout = {.columns = columns};

// `costs` is freed.
static const char *shares_of(struct query *query, struct text *costs)
{
    query_define(query, "costs", query_keep(query, costs));
    return query_expand(query, shares_sql);
}

// The second side's query is the first's, after tables that hide the first database's.
static bool attach_after(struct query *query, struct error *err)
{
    (void)err;
    const struct selection *after = query->request->after;
    const char *path = sqlite3_db_filename(after->store.db, "main");
    struct text spelled = {0}, costs = {0};
    spell_costs(after, &spelled);
    const char *tables = query_keep(query, &spelled);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const char *name = table_describe(table)->name;
        if (strstr(tables, query_format(query, "FROM %s", name)) ||
            strstr(tables, query_format(query, "JOIN %s", name)))
            text_format(&costs, "%s AS NOT MATERIALIZED (SELECT * FROM second.%s),\n", name, name);
    }
    text_append_string(&costs, tables);
    query_define(
        query, "attach",
        query_format(query, "ATTACH %s AS second;\n", query_quote(query, path, strlen(path))));
    query_define(query, "after", shares_of(query, &costs));
    return true;
}

// Opening the file a second time could find another in its place.
static bool copy_after(struct query *query, struct error *err)
{
    const struct selection *after = query->request->after;
    struct text costs = {0};
    bool ok = cost_tables_count(&query->after_costs, after, COSTS_OF_PATHS, &costs, err);
    const char *shares = shares_of(query, &costs);
    query_define(query, "attach", "");
    query_define(query, "after", "SELECT * FROM temp.after");
    return ok && store_copy_rows(&after->store, shares, query->store, "after", err);
}

bool run_diff(struct query *query, struct error *err)
{
    if (!query_define_costs(query, COSTS_OF_PATHS, err))
        return false;
    query_define(query, "before", query_expand(query, shares_sql));
    return (query->request->format == FORMAT_SQL ? attach_after : copy_after)(query, err) &&
           query_print_table(query, diff_sql, &layout, err);
}
