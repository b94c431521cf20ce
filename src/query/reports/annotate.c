// A function's cost by instruction.
#include "base/embed.h"
#include "query/reports/query.h"
#include "query/select/weighing.h"
#include "query/source/listing_text.h"

#include <inttypes.h>

EMBED_FILE(annotate_sql, "sql/reports/annotate.sql");
EMBED_FILE(without_code_sql, "sql/reports/parts/without_code.sql");

static bool check_has_instructions(struct query *query, struct error *err)
{
    if (weighs_time(query->selection))
        return FAIL(err, ERROR_USAGE,
                    "annotate does not take --off-cpu, --wall or --state: a wait has a stack, but "
                    "no instruction");
    return store_require(query->store, STORE_INSTRUCTIONS, "", "annotate", err);
}

// It is a failure only if nothing else could be shown.
static bool tell_of_missing_code(struct query *query, struct error *err)
{
    struct rows rows = rows_start(query->store, query_expand(query, without_code_sql), err);
    while (rows_next(&rows)) {
        if (query->row_count)
            query->output->note("%s", rows_text(&rows, 0));
        else
            rows.failed =
                !FAIL(err, ERROR_INPUT, "%s: %s", query->store->path, rows_text(&rows, 0));
    }
    return rows_finish(&rows);
}

static bool tell_of_skid(struct query *query, struct error *err)
{
    int64_t is_precise;
    if (!store_number(query->store,
                      query_format(query, "SELECT precise FROM event_info WHERE id = %" PRId64,
                                   query->selection->event_id),
                      &is_precise, err))
        return false;
    if (!is_precise)
        query->output->note("without a precise event, such as cycles:pp, cost lands after the "
                            "instruction that caused it");
    return true;
}

static bool run(struct query *query, struct error *err)
{
    const struct report_request *request = query->request;
    struct sources sources = {
        .selection = query->selection, .output = query->output, .folder = request->source_dir};
    struct listing_style style = {&sources, request->min_percent,
                                  query->selection->options.by_samples};
    query->no_rows = query_format(query, "no selected sample fell in %s itself", request->name);
    bool ok = sources_check(&sources, err) && check_has_instructions(query, err) &&
              query_find_source_functions(query, request->name, err) &&
              query_define_items(query, err) &&
              query_print(query, annotate_sql, write_listings, &style, err);
    ok &= sources_finish(&sources, err);
    return ok && (request->format == FORMAT_SQL || tell_of_missing_code(query, err)) &&
           (!format_is_for_people(request->format) || !query->row_count ||
            tell_of_skid(query, err));
}

const struct report annotate_report = {
    .name = "annotate",
    .operand = OPERAND_FUNCTION,
    .synopsis = "NAME",
    .summary = "a function's cost by instruction (cpexport --annotate)",
    .takes = TAKES_SELECTION | TAKES_TABLE | TAKES_MIN_PERCENT | TAKES_SOURCE,
    .needs_single_items = true,
    .min_percent = 0.5,
    .run = run,
};
