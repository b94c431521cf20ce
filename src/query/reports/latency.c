// How long spans took: their percentiles, and for a name how its lengths are spread.
#include "base/embed.h"
#include "query/group/span_costs.h"
#include "query/reports/places.h"
#include "query/select/timing/span_choice.h"

#include <inttypes.h>

EMBED_FILE(latency_sql, "sql/reports/latency.sql");
EMBED_FILE(latency_histogram_sql, "sql/reports/latency_histogram.sql");

static const struct text_column cost_columns[] = {
    {"Total", "total_ns", STYLE_LATENCY}, {"Count", "count", STYLE_COUNT},
    {"Failed", "failed", STYLE_COUNT},    {"p50", "p50_ns", STYLE_LATENCY},
    {"p90", "p90_ns", STYLE_LATENCY},     {"p99", "p99_ns", STYLE_LATENCY},
    {"Max", "max_ns", STYLE_LATENCY},     {"Kind", "kind", STYLE_WORD},
    {"Name", "name", STYLE_NAME},
};
_Static_assert(COUNT_OF(cost_columns) + MOST_KEYS <= MOST_TEXT_COLUMNS, "the keys fit");

static const struct order orders[] = {
    {"total", "total_ns DESC"}, {"count", "count DESC"}, {"failed", "failed DESC"},
    {"p50", "p50_ns DESC"},     {"p90", "p90_ns DESC"},  {"p99", "p99_ns DESC"},
    {"max", "max_ns DESC"},     {"name", "name"},        {0},
};

static bool print_histogram(struct query *query, struct span_costs *costs, struct error *err)
{
    static const struct text_column columns[] = {
        {"Name", "name", STYLE_NAME},
        {"From", "least_ns", STYLE_LATENCY},
        {"Below", "bound_ns", STYLE_LATENCY},
        {"Count", "count", STYLE_COUNT},
        {"Share", "percent", STYLE_PERCENT},
        {"Spans", "bar", STYLE_WORD},
        {0},
    };
    size_t row_count = query->row_count;
    query_define_bar(query, 1);
    text_append_string(&query->output->pending, "\n");
    bool ok = span_costs_count_lengths(costs, err) &&
              query_print_table(query, latency_histogram_sql,
                                &(struct text_layout){.columns = columns}, err);
    query->row_count = row_count;
    return ok;
}

static bool print_percentiles(struct query *query, struct span_costs *costs, struct error *err)
{
    const struct report_request *request = query->request;
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {0};
    memcpy(columns, cost_columns, sizeof cost_columns);
    query_define_keys(query, columns + COUNT_OF(cost_columns));
    struct text sql = {0};
    bool ok = query_define_order(query, orders, err);
    if (request->format == FORMAT_SQL)
        span_costs_in_sql(query->selection, &sql);
    else
        ok = ok && span_costs_load(costs, query->selection, err) &&
             span_costs_define(costs, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    return ok &&
           query_print_table(query, latency_sql, &(struct text_layout){.columns = columns}, err) &&
           (!request->name || !format_is_for_people(request->format) || !costs->count ||
            print_histogram(query, costs, err));
}

static bool print_longest(struct query *query, struct span_costs *costs, struct error *err)
{
    if (query->request->format == FORMAT_SQL)
        return query_print_longest(query, "", err);
    return span_costs_load(costs, query->selection, err) &&
           span_costs_list_longest(costs, query->request->longest, err) &&
           query_print_longest(query, " WHERE span_id IN temp.longest_spans", err);
}

// The span that hangs is the one that has no end.
static void note_open_spans(const struct query *query)
{
    const struct selection *selection = query->selection;
    const struct span_list *spans = &selection->spans;
    size_t count = 0;
    for (const struct listed_span *span = spans->items; span < spans->items + spans->count; span++)
        count += span->state == SPAN_STATE_OPEN && span_is_chosen(&selection->chosen_spans, span);
    if (count && !selection_filter(selection, FILTER_STATE))
        query->output->note("spans that were open when the recording ended are left out; --state "
                            "open shows them (spans: %zu)",
                            count);
}

static bool run(struct query *query, struct error *err)
{
    struct span_costs costs = {0};
    bool ok = (query->request->longest ? print_longest : print_percentiles)(query, &costs, err);
    span_costs_deinit(&costs);
    if (ok)
        note_open_spans(query);
    return ok;
}

const struct report latency_report = {
    .name = "latency",
    .operand = OPERAND_SPANS,
    .synopsis = "[NAME]",
    .summary = "how long system calls, probed functions and locks took",
    .takes = TAKES_LIST | TAKES_HIDING | TAKES_KEYS | TAKES_ORDER | TAKES_LONGEST,
    .needs_single_items = true,
    .text_rows = 30,
    .run = run,
};
