// A function's cost by source line.
#include "base/embed.h"
#include "query/reports/query.h"
#include "query/source/sources.h"

EMBED_FILE(lines_sql, "sql/reports/lines.sql");

#define SOURCE_COLUMN \
    ", source_line((SELECT dso_id FROM symbols WHERE id = symbol_id), file, line) AS source"

static const struct text_column columns[] = {
    {"Self", "self_percent", STYLE_PERCENT},  {"Total", "total_percent", STYLE_PERCENT},
    {"Samples", "self_samples", STYLE_COUNT}, {"Line", "file", STYLE_LINE},
    {"Source", "source", STYLE_NAME},         {0},
};
static const struct text_layout layout = {
    .columns = columns, .group_title = "Lines of", .group_prefix = ""};

static bool run(struct query *query, struct error *err)
{
    const char *name = query->request->name;
    query->no_rows = query_format(query, "%s has no lines in the selected samples", name);
    struct sources sources = {.selection = query->selection,
                              .output = query->output,
                              .folder = query->request->source_dir};
    sources_offer_to_sql(&sources);
    query_define(query, "source",
                 format_is_for_people(query->request->format) ? SOURCE_COLUMN : "");
    bool ok = sources_check(&sources, err) &&
              store_require(query->store, STORE_LINES, "", "lines", err) &&
              query_find_source_functions(query, name, err) &&
              query_define_costs(query, COSTS_OF_PATHS, err) &&
              query_print_table(query, lines_sql, &layout, err);
    return sources_finish(&sources, err) && ok;
}

const struct report lines_report = {
    .name = "lines",
    .operand = OPERAND_FUNCTION,
    .synopsis = "NAME",
    .summary = "a function's cost by source line (cpexport --lines)",
    .takes = TAKES_LIST | TAKES_SORT | TAKES_SOURCE | TAKES_HIDING,
    .run = run,
};
