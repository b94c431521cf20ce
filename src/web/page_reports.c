#include "web/page_reports.h"

#include "query/reports/query.h"
#include "web/flamegraph.h"

static bool render(const struct report_request *request, const struct output *output,
                   struct text *file, struct error *err)
{
    const struct selection *selections[] = {request->selection, request->after};
    struct views sides[COUNT_OF(selections)] = {0};
    struct page_request page = {sides, request->after ? 2 : 1, request->is_absolute,
                                request->ignores_dso, PAGE_SIZE_GOAL};
    bool ok = true;
    for (size_t i = 0; ok && i < page.side_count; i++) {
        ok = views_collect(&sides[i], selections[i], request->after, err);
        if (ok && !sides[i].list.items[0].cells.list.count)
            note_no_samples(selections[i], output);
    }
    ok = ok && flamegraph_render(&page, file, err);
    if (ok && file->length >= PAGE_SIZE_GOAL)
        output->note("the page takes %zu MB, as it holds every stack; a filter makes it smaller",
                     file->length / 1000000);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        views_deinit(&sides[i]);
    return ok;
}

const struct report flamegraph_report = {
    .name = "flamegraph",
    .summary = "a flame graph to explore, as one HTML page, with -o",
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
