// Runs a report, and explains a result that is empty or cut.
#include "query/reports/query.h"
#include "query/select/weighing.h"

#include <inttypes.h>

void note_no_samples(const struct selection *selection, const struct output *output)
{
    const char *what = selection->event.length ? text_string(&selection->event) : "any event";
    if (weighs_time(selection))
        what = selection->options.weighing == WEIGH_WALL ? "waits or samples" : "waits";
    bool are_spans = selection->options.weighing == WEIGH_SPANS;
    output->note("%s: no %s%s were selected%s", selection->store.path,
                 weighs_time(selection) || are_spans ? "" : "samples of ",
                 are_spans ? "spans" : what,
                 selection->times_miss_recordings
                     ? "; the window lies outside the recording, whose time range info shows"
                     : "");
}

bool load_profile(struct profile *profile, const struct selection *selection,
                  const struct output *output, struct error *err)
{
    if (!profile_load(profile, selection, err))
        return false;
    if (!profile->nodes.items[0].total.samples)
        note_no_samples(selection, output);
    return true;
}

static bool note_if_empty(const struct selection *selection, const struct output *output,
                          bool *is_empty, struct error *err)
{
    struct rows rows = selection_rows(selection, text_string(&selection->summed_items),
                                      "SELECT 1 FROM selected", err);
    *is_empty = !rows_next(&rows);
    if (*is_empty && !rows.failed)
        note_no_samples(selection, output);
    return rows_finish(&rows);
}

static bool explain_no_rows(const struct query *query, struct error *err)
{
    int64_t has_chains;
    if (!store_number(query->store, "SELECT 1 FROM call_paths WHERE id > 1", &has_chains, err))
        return false;
    if (!has_chains && query->request->name && !query->selection->options.start)
        query->output->note("%s: the samples have no call chains; record with -g",
                            query->store->path);
    else if (query->no_rows)
        query->output->note("%s", query->no_rows);
    return true;
}

static bool explain_rows(const struct query *query, struct error *err)
{
    const struct report_request *request = query->request;
    bool is_empty;
    if (request->format == FORMAT_SQL)
        return true;
    if (request->has_default_limit && query->row_count == request->limit)
        query->output->note("the list stops at %zu %s; --limit 0 shows all", query->row_count,
                            query->limited);
    const struct selection *second = request->after ? request->after : request->other_event;
    if (second) // one alone gives rows
        return note_if_empty(request->selection, query->output, &is_empty, err) &&
               note_if_empty(second, query->output, &is_empty, err);
    return query->row_count || (note_if_empty(request->selection, query->output, &is_empty, err) &&
                                (is_empty || explain_no_rows(query, err)));
}

static void define_common_values(struct query *query)
{
    const struct report_request *request = query->request;
    query_define_names(query, "symbol_facts");
    query_define(query, "weight", query->selection->options.by_samples ? "samples" : "period");
    query_define(query, "sort", request->sort_by_total ? "total" : "self");
    query_define(query, "limit",
                 query_format(query, "%" PRId64, request->limit ? (int64_t)request->limit : -1));
    query_define(query, "min_percent", query_format(query, "%.15g", request->min_percent));
    query_define(query, "max_depth", query_format(query, "%" PRIu64, request->max_depth));
}

bool report_run(const struct report_request *request, struct output *output, struct error *err)
{
    struct query query = {.request = request,
                          .selection = request->selection,
                          .store = &request->selection->store,
                          .output = output,
                          .limited = "rows"};
    define_common_values(&query);
    bool ok = request->report->run(&query, err) && explain_rows(&query, err);
    cost_tables_deinit(&query.costs);
    vector_free(&query.values);
    arena_deinit(&query.strings);
    return ok;
}
