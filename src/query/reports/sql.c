// The user's own query.
#include "cpstack/user_sql.h"
#include "query/formats/data_formats.h"
#include "query/formats/markdown.h"
#include "query/reports/query.h"
#include "query/select/thinned.h"

#define WHAT "the query"

static bool run(struct query *query, struct error *err)
{
    static void (*const writers[])(struct rows *, struct output *) = {
        [FORMAT_TEXT] = write_whole_table,
        [FORMAT_CSV] = write_csv,
        [FORMAT_JSON] = write_json,
        [FORMAT_MARKDOWN] = write_markdown,
    };
    if (!note_thinned_events(query->selection, ALL_EVENTS, query->output->note, err) ||
        !user_sql_enable(query->store, err))
        return false;
    const char *sql = query->request->query;
    struct error lack;
    if (!query->store->has.samples && sql_names(sql, "sampled") &&
        !store_refuse(query->store, STORE_SAMPLES, "", "the view `sampled`", &lack))
        query->output->note("%s", lack.message);
    struct rows rows = user_sql_start(query->store, WHAT, sql, err);
    if (rows.failed)
        return false;
    writers[query->request->format](&rows, query->output);
    query->row_count = rows.count;
    query->no_rows = "the query gave no rows";
    return user_sql_finish(&rows, WHAT);
}

const struct report sql_report = {
    .name = "sql",
    .operand = OPERAND_QUERY,
    .synopsis = "[QUERY]",
    .summary = "the rows of a query, by default that on stdin",
    .takes = TAKES_FORMAT,
    .run = run,
};
