// The call tree, from the outermost frames down.
#include "base/embed.h"
#include "query/reports/query.h"

EMBED_FILE(tree_sql, "sql/reports/tree.sql");

static const struct text_column columns[] = {
    {"Total", "total_percent", STYLE_PERCENT},
    {"Self", "self_percent", STYLE_PERCENT},
    {"DSO", "dso", STYLE_NAME},
    {"Line", "file", STYLE_SHORT_LINE},
    {"Depth", "depth", STYLE_COUNT},
    {"Function", "label", STYLE_TREE_NAME},
    {0},
};
static const struct text_layout layout = {.columns = columns};

static bool run(struct query *query, struct error *err)
{
    query->no_rows =
        query_format(query, "no call path has %g%% of the selected samples; see --min-percent",
                     query->request->min_percent);
    // The query would never leave a cycle.
    return store_check_tree(query->store, err) && query_define_costs(query, COSTS_OF_PATHS, err) &&
           query_print_table(query, tree_sql, &layout, err);
}

const struct report tree_report = {
    .name = "tree",
    .operand = OPERAND_START,
    .synopsis = "[NAME]",
    .summary = "the call tree, or its part from a function on",
    .takes = TAKES_LIST | TAKES_MIN_PERCENT | TAKES_MAX_DEPTH | TAKES_HIDING |
             TAKES_KEYS_AS_FRAMES | TAKES_INVERTED,
    .min_percent = 0.5,
    .run = run,
};
