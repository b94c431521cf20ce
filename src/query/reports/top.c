// Functions by cost, or whatever else --by names, for one event or two.
#include "base/embed.h"
#include "base/utf8.h"
#include "query/group/key_costs.h"
#include "query/group/sql_costs.h"
#include "query/reports/query.h"

EMBED_FILE(top_sql, "sql/reports/top.sql");
EMBED_FILE(top_by_sql, "sql/reports/top_by.sql");
EMBED_FILE(top_events_sql, "sql/reports/top_events.sql");
EMBED_FILE(event_costs_sql, "sql/reports/parts/event_costs.sql");

#define FUNCTION_COLUMNS "function, dso, label, symbol_id"
#define SHOWN(ratio)                                                                     \
    ", iif(" ratio " IS NULL, '-', printf(iif(" ratio " < 1000, '%.3g', '%.0f'), " ratio \
    ")) AS shown_" ratio

enum {
    COST_COLUMN_COUNT = 3,
    PAIRED_COLUMN_COUNT = 6,
};

static const struct text_column columns[] = {
    {"Self", "self_percent", STYLE_PERCENT},  {"Total", "total_percent", STYLE_PERCENT},
    {"Samples", "self_samples", STYLE_COUNT}, {"DSO", "dso", STYLE_NAME},
    {"Function", "label", STYLE_NAME},        {0},
};

// What one selection's query reads.
struct counted {
    struct key_costs by_keys;
    struct cost_tables by_function;
};

static bool define_costs(struct query *query, const struct selection *selection,
                         struct counted *counted, struct error *err)
{
    const struct key_list *keys = &selection->keys;
    struct text sql = {0};
    bool ok = true;
    if (query->request->format == FORMAT_SQL && keys->count)
        sql_costs_by_keys(selection, keys, &sql);
    else if (query->request->format == FORMAT_SQL)
        sql_costs_by_stack(selection, &sql);
    else if (keys->count)
        ok = key_costs_count(&counted->by_keys, selection, keys, err) &&
             key_costs_define(&counted->by_keys, &sql, err);
    else
        ok = cost_tables_count(&counted->by_function, selection, 0, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    query_define_names(query, "shown_symbols");
    return ok;
}

// Puts the functions' or the keys' columns at `at`.
static void define_rows(struct query *query, struct text_column *at)
{
    if (query->selection->keys.count) {
        query_define_keys(query, at);
        return;
    }
    memcpy(at, columns + COST_COLUMN_COUNT, sizeof columns - COST_COLUMN_COUNT * sizeof *columns);
    query_define(query, "key_names", FUNCTION_COLUMNS);
    query_define(query, "key_columns", FUNCTION_COLUMNS);
}

static bool run_one_event(struct query *query, struct counted *counted, struct error *err)
{
    struct text_column shown[MOST_TEXT_COLUMNS + 1] = {0};
    memcpy(shown, columns, COST_COLUMN_COUNT * sizeof *shown);
    define_rows(query, shown + COST_COLUMN_COUNT);
    return define_costs(query, query->selection, counted, err) &&
           query_print_table(query, query->selection->keys.count ? top_by_sql : top_sql,
                             &(struct text_layout){.columns = shown}, err);
}

static bool define_event(struct query *query, const char *name, const struct selection *selection,
                         struct counted *counted, struct error *err)
{
    if (!define_costs(query, selection, counted, err))
        return false;
    bool has_keys = selection->keys.count;
    if (!has_keys)
        query_define(query, "costs", query_expand(query, "{costs},\n{names}"));
    query_define(query, "rows",
                 has_keys ? "keyed_costs" : "function_costs CROSS JOIN names USING (symbol_id)");
    query_define(query, name, query_expand(query, event_costs_sql));
    return true;
}

// As it was typed, which is shorter than the name in the recording.
static const char *heading_of(struct query *query, const struct selection *selection)
{
    struct text heading = {0};
    text_append_printable(&heading, selection->options.event);
    return query_keep(query, &heading);
}

static bool run_two_events(struct query *query, struct counted *counted, struct error *err)
{
    const struct selection *other = query->request->other_event;
    const char *first = heading_of(query, query->selection), *second = heading_of(query, other);
    struct text_column shown[MOST_TEXT_COLUMNS + 1] = {
        {query_format(query, "Self %s", first), "self_percent", STYLE_PERCENT},
        {second, "other_self_percent", STYLE_PERCENT},
        {"Ratio", "shown_self_ratio", STYLE_COUNT},
        {query_format(query, "Total %s", first), "total_percent", STYLE_PERCENT},
        {second, "other_total_percent", STYLE_PERCENT},
        {"Ratio", "shown_total_ratio", STYLE_COUNT},
    };
    define_rows(query, shown + PAIRED_COLUMN_COUNT);
    query_define(query, "shown_ratios",
                 format_is_for_people(query->request->format) ? SHOWN("self_ratio")
                                                                    SHOWN("total_ratio")
                                                              : "");
    return define_event(query, "first", query->selection, &counted[0], err) &&
           define_event(query, "other", other, &counted[1], err) &&
           query_print_table(query, top_events_sql, &(struct text_layout){.columns = shown}, err);
}

static bool run(struct query *query, struct error *err)
{
    struct counted counted[2] = {0};
    bool ok = (query->request->other_event ? run_two_events : run_one_event)(query, counted, err);
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        key_costs_deinit(&counted[i].by_keys);
        cost_tables_deinit(&counted[i].by_function);
    }
    return ok;
}

const struct report top_report = {
    .name = "top",
    .summary = "functions by cost, or whatever else --by names",
    .takes = TAKES_LIST | TAKES_SORT | TAKES_HIDING | TAKES_KEYS,
    .pairs_events = true,
    .text_rows = 30,
    .run = run,
};
