#include "query/reports/report.h"

#include "base/embed.h"
#include "query/formats/data_formats.h"
#include "query/formats/text_table.h"
#include "query/group/recount.h"
#include "query/reports/folded.h"
#include "query/reports/probe.h"
#include "query/select/nearest.h"
#include "query/sql_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

EMBED_FILE(info_sql, "sql/reports/info.sql");
EMBED_FILE(top_sql, "sql/reports/top.sql");
EMBED_FILE(tree_sql, "sql/reports/tree.sql");
EMBED_FILE(edges_sql, "sql/reports/edges.sql");
EMBED_FILE(lines_sql, "sql/reports/lines.sql");
EMBED_FILE(folded_sql, "sql/reports/folded.sql");
EMBED_FILE(diff_sql, "sql/reports/diff.sql");
EMBED_FILE(probe_sql, "sql/reports/probe.sql");
EMBED_FILE(names_sql, "sql/reports/parts/names.sql");
EMBED_FILE(wanted_sql, "sql/reports/parts/wanted.sql");
EMBED_FILE(shares_sql, "sql/reports/parts/shares.sql");

struct report {
    const char *sql;
    bool walks_tree;       // so that a cycle in it must be ruled out first
    unsigned large_tables; // that it reads
    struct text_layout layout;
};

// clang-format off
static const struct report reports[] = {
    [REPORT_INFO] = {.sql = info_sql},
    [REPORT_FOLDED] = {.sql = folded_sql, .walks_tree = true, .large_tables = RECOUNT_PATHS},
    [REPORT_PROBE] = {.sql = probe_sql},
    [REPORT_TOP] = {.sql = top_sql, .layout.columns = {
        {"Self", "self_percent", STYLE_PERCENT},
        {"Total", "total_percent", STYLE_PERCENT},
        {"Samples", "self_samples", STYLE_COUNT},
        {"DSO", "dso", STYLE_NAME},
        {"Function", "label", STYLE_NAME},
    }},
    [REPORT_TREE] = {.sql = tree_sql, .walks_tree = true, .large_tables = RECOUNT_PATHS,
                     .layout.columns = {
        {"Total", "total_percent", STYLE_PERCENT},
        {"Self", "self_percent", STYLE_PERCENT},
        {"DSO", "dso", STYLE_NAME},
        {"Line", "file", STYLE_SHORT_LINE},
        {"Depth", "depth", STYLE_COUNT},
        {"Function", "label", STYLE_TREE_NAME},
    }},
    [REPORT_CALLERS] = {.sql = edges_sql, .large_tables = RECOUNT_EDGES, .layout = {{
        {"Share", "percent", STYLE_PERCENT},
        {"Of callee", "percent_of_callee", STYLE_PERCENT},
        {"Samples", "samples", STYLE_COUNT},
        {"DSO", "caller_dso", STYLE_NAME},
        {"Caller", "caller_label", STYLE_NAME},
    }, "Callers of", "callee_"}},
    [REPORT_CALLEES] = {.sql = edges_sql, .large_tables = RECOUNT_EDGES, .layout = {{
        {"Share", "percent", STYLE_PERCENT},
        {"Of caller", "percent_of_caller", STYLE_PERCENT},
        {"Samples", "samples", STYLE_COUNT},
        {"DSO", "callee_dso", STYLE_NAME},
        {"Callee", "callee_label", STYLE_NAME},
    }, "Callees of", "caller_"}},
    [REPORT_LINES] = {.sql = lines_sql, .large_tables = RECOUNT_PATHS, .layout = {{
        {"Self", "self_percent", STYLE_PERCENT},
        {"Total", "total_percent", STYLE_PERCENT},
        {"Samples", "self_samples", STYLE_COUNT},
        {"Line", "file", STYLE_LINE},
    }, "Lines of", ""}},
    [REPORT_DIFF] = {.sql = diff_sql, .large_tables = RECOUNT_PATHS, .layout.columns = {
        {"Self", "self_change", STYLE_CHANGE},
        {"Before", "self_percent_before", STYLE_PERCENT},
        {"After", "self_percent_after", STYLE_PERCENT},
        {"Total", "total_change", STYLE_CHANGE},
        {"DSO", "dso", STYLE_NAME},
        {"Function", "function", STYLE_NAME},
    }},
};
// clang-format on

// A request on its way to being a query.
struct query {
    const struct report_request *request;
    const struct store *store;
    const char *weight;
    struct text wanted; // the table of the functions that the request names
    uint64_t probe_offset;
    struct text costs;
    struct text after_costs, before, after, after_path; // diff
    struct text sql;
};

static bool look_for(struct query *query, size_t name_length, int64_t *found, struct error *err)
{
    struct text literal = {0}, sql = {0};
    sql_quote(&literal, query->request->name, name_length);
    text_clear(&query->wanted);
    sql_expand(&query->wanted, wanted_sql,
               (struct sql_value[]){{"name", text_string(&literal)}, {0}});
    text_format(&sql, "WITH %s SELECT count(*) FROM wanted", text_string(&query->wanted));
    sql.failed |= literal.failed || query->wanted.failed;
    bool ok = store_number(query->store, sql_string(&sql), found, err);
    text_deinit(&literal);
    text_deinit(&sql);
    return ok;
}

// The whole operand is tried first, in case a name ends like an offset.
static bool find_functions(struct query *query, struct error *err)
{
    const char *name = query->request->name;
    size_t length = strlen(name);
    int64_t found;
    if (!look_for(query, length, &found, err))
        return false;
    if (!found && query->request->kind == REPORT_PROBE) {
        length = probe_split(name, &query->probe_offset);
        if (!look_for(query, length, &found, err))
            return false;
    }
    if (found)
        return true;
    char missing[512];
    snprintf(missing, sizeof missing, "%.*s", (int)length, name);
    return fail_with_nearest(query->store, "sampled function", missing,
                             "SELECT DISTINCT name FROM symbols WHERE id > 0", err);
}

static bool check_has_lines(const struct store *store, struct error *err)
{
    int64_t has_lines;
    return store_number(store, "SELECT instr(export_options, '--lines') FROM recordings",
                        &has_lines, err) &&
           (has_lines ||
            FAIL(err, ERROR_INPUT,
                 "%s: has no source lines; export the recording again with --lines", store->path));
}

// How a query names the tables of one of its databases, and those of their recount.
struct side {
    const char *schema, *recount_prefix;
};
static const struct side first = {"", "recounted_"}, second = {"second.", "second_recounted_"};

static bool define_costs(struct query *query, const struct selection *selection,
                         const struct side *side, struct text *costs, struct error *err)
{
    const struct report_request *request = query->request;
    if (!selection->is_filtered || request->format == FORMAT_SQL)
        return selection_define_costs(selection, side->schema, costs, err);
    selection_read_rollups(selection, side->recount_prefix, costs);
    return recount(selection, reports[request->kind].large_tables, query->store,
                   side->recount_prefix, err);
}

static void write_shares(struct query *query, const struct text *costs, const struct side *side,
                         struct text *sql)
{
    sql_expand(
        sql, shares_sql,
        (struct sql_value[]){
            {"costs", text_string(costs)}, {"db", side->schema}, {"weight", query->weight}, {0}});
    query->sql.failed |= costs->failed || sql->failed;
}

static void write_diff_parts(struct query *query)
{
    const char *path = sqlite3_db_filename(query->request->after->store.db, "main");
    write_shares(query, &query->costs, &first, &query->before);
    write_shares(query, &query->after_costs, &second, &query->after);
    sql_quote(&query->after_path, path, strlen(path));
    query->sql.failed |= query->after_path.failed;
}

static void write_query(struct query *query)
{
    const struct report_request *request = query->request;
    char limit[24], max_depth[24], min_percent[32];
    snprintf(limit, sizeof limit, "%" PRId64, request->limit ? (int64_t)request->limit : -1);
    snprintf(max_depth, sizeof max_depth, "%" PRIu64, request->max_depth);
    snprintf(min_percent, sizeof min_percent, "%.15g", request->min_percent);
    if (request->after)
        write_diff_parts(query);
    bool of_callers = request->kind == REPORT_CALLERS;
    const struct sql_value values[] = {
        {"costs", text_string(&query->costs)},
        {"names", names_sql},
        {"wanted", text_string(&query->wanted)},
        {"weight", query->weight},
        {"sort", request->sort_by_total ? "total" : "self"},
        {"limit", limit},
        {"max_depth", max_depth},
        {"min_percent", min_percent},
        {"this", of_callers ? "callee" : "caller"},
        {"other", of_callers ? "caller" : "callee"},
        {"before", text_string(&query->before)},
        {"after", text_string(&query->after)},
        {"after_path", text_string(&query->after_path)},
        {0},
    };
    query->sql.failed |= query->costs.failed;
    sql_expand(&query->sql, reports[request->kind].sql, values);
}

static void write_rows(const struct query *query, struct rows *rows, struct output *output)
{
    const struct report_request *request = query->request;
    if (request->format == FORMAT_CSV)
        write_csv(rows, output);
    else if (request->format == FORMAT_JSON)
        write_json(rows, output);
    else if (request->kind == REPORT_INFO)
        write_info_text(rows, output);
    else if (request->kind == REPORT_PROBE)
        write_probes(rows, query->probe_offset, output);
    else
        write_text_table(rows, &reports[request->kind].layout, output);
}

static bool run(struct query *query, struct output *output, size_t *row_count, struct error *err)
{
    const struct report_request *request = query->request;
    if (request->kind == REPORT_FOLDED && request->format == FORMAT_TEXT)
        return write_folded(request->selection, output, row_count, err);
    if ((request->kind == REPORT_LINES && !check_has_lines(query->store, err)) ||
        (request->name && !find_functions(query, err)) ||
        (reports[request->kind].walks_tree && !store_check_tree(query->store, err)) ||
        !define_costs(query, request->selection, &first, &query->costs, err) ||
        (request->after && !define_costs(query, request->after, &second, &query->after_costs, err)))
        return false;
    write_query(query);
    if (request->format == FORMAT_SQL) {
        output->pending.failed |= query->sql.failed;
        text_append_string(&output->pending, text_string(&query->sql));
        return output_flush(output, err);
    }
    struct rows rows = rows_start(query->store, sql_string(&query->sql), err);
    if (!rows.failed)
        write_rows(query, &rows, output);
    *row_count = rows.count;
    return rows_finish(&rows);
}

bool report_run(const struct report_request *request, struct output *output, size_t *row_count,
                struct error *err)
{
    struct query query = {
        .request = request,
        .store = &request->selection->store,
        .weight = request->selection->options.by_samples ? "samples" : "period",
    };
    *row_count = 0;
    bool ok = run(&query, output, row_count, err);
    text_deinit(&query.wanted);
    text_deinit(&query.costs);
    text_deinit(&query.after_costs);
    text_deinit(&query.before);
    text_deinit(&query.after);
    text_deinit(&query.after_path);
    text_deinit(&query.sql);
    return ok;
}
