// The selection as a file for pprof.
#include "query/reports/query.h"
#include "query/viewers/pprof.h"

static bool render(const struct report_request *request, const struct output *output,
                   struct text *file, struct error *err)
{
    struct profile profile = {.wants_parts = true};
    bool ok = load_profile(&profile, request->selection, output, err) &&
              pprof_render(&profile, file, err);
    profile_deinit(&profile);
    return ok;
}

const struct report pprof_report = {
    .name = "pprof",
    .summary = "a profile for pprof, with -o",
    .takes = TAKES_SELECTION | TAKES_OUTPUT | TAKES_HIDING | TAKES_KEYS_AS_FRAMES,
    .ending = ".pb.gz",
    .render = render,
};
