#include "web/page_reports.h"

#include "query/reports/query.h"
#include "web/flamegraph.h"

static bool render(const struct report_request *request, const struct output *output,
                   struct text *file, struct error *err)
{
    struct profile profile = {0}, after = {0};
    bool ok = load_profile(&profile, request->selection, output, err) &&
              (request->after ? load_profile(&after, request->after, output, err) &&
                                    flamegraph_render_diff(&profile, &after, file, err)
                              : flamegraph_render(&profile, file, err));
    profile_deinit(&profile);
    profile_deinit(&after);
    return ok;
}

const struct report flamegraph_report = {
    .name = "flamegraph",
    .summary = "a flame graph as one HTML page, with -o",
    .takes = TAKES_SELECTION | TAKES_OUTPUT | TAKES_HIDING | TAKES_KEYS_AS_FRAMES,
    .ending = ".html",
    .render = render,
};

const struct report diff_report = {
    .name = "diff",
    .operand = OPERAND_DATABASE,
    .synopsis = "AFTER.db",
    .summary = "functions by their change; with -o, a flame graph",
    .takes = TAKES_LIST | TAKES_SORT | TAKES_OUTPUT | TAKES_HIDING | TAKES_COMPARISON | TAKES_GATE |
             TAKES_MIN_PERCENT,
    .text_rows = 30,
    .run = run_diff,
    .ending = ".html",
    .render = render,
};
