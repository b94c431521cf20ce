#include "web/page_reports.h"

#include "query/reports/query.h"
#include "query/select/stable_functions.h"
#include "web/flamegraph.h"

// The page matches the functions of two sides by their names.
static bool give_stable_names(struct views *sides, const struct report_request *request,
                              struct stable_names *names, struct error *err)
{
    if (!stable_functions_load(names, &request->selection->store, &request->after->store, err))
        return false;
    for (struct views *side = sides; side < sides + 2; side++)
        vector_each (function, &side->profile.functions)
            function->name = stable_name(names, function->name);
    return true;
}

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
    struct stable_names names = {0};
    ok = ok && (!request->after || give_stable_names(sides, request, &names, err)) &&
         flamegraph_render(&page, file, err);
    if (ok && file->length >= PAGE_SIZE_GOAL)
        output->note("the page takes %zu MB, as it holds every stack; a filter makes it smaller",
                     file->length / 1000000);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        views_deinit(&sides[i]);
    stable_names_deinit(&names);
    return ok;
}

const struct report flamegraph_report = {
    .name = "flamegraph",
    .summary = "a flame graph to explore, as one HTML page, with -o",
    .takes = TAKES_SELECTION | TAKES_OUTPUT | TAKES_HIDING | TAKES_KEYS_AS_FRAMES,
    .ending = ".html",
    .render = render,
};
