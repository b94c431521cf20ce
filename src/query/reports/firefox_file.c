// The selection as a file for the Firefox Profiler.
#include "query/reports/query.h"
#include "query/select/thinned.h"
#include "query/viewers/firefox.h"

// Whether the viewer's shares go wrong as it joins threads, which it does without their weights.
static bool joins_badly(const struct tracks *tracks)
{
    const struct track_entry *first = tracks->items.list.items;
    bool threads_differ = false, periods_differ = false;
    vector_each (item, &tracks->items.list) {
        threads_differ |= item->thread != first->thread;
        periods_differ |= item->period != first->period;
    }
    return threads_differ && periods_differ && !tracks->profile.by_samples;
}

static bool render(const struct report_request *request, const struct output *output,
                   struct text *file, struct error *err)
{
    const struct selection *selection = request->selection;
    struct tracks tracks = {0};
    bool ok = tracks_load(&tracks, selection, err) &&
              firefox_render(&tracks, selection, file, err) &&
              note_thinned_events(selection, ALL_EVENTS, output->note, err);
    if (ok && !tracks.items.list.count)
        note_no_samples(selection, output);
    if (ok && tracks.untimed)
        output->note("%s: %zu of %zu samples have no time, so the timeline puts them 1 ms apart "
                     "from its start; the call tree is right",
                     selection->store.path, tracks.untimed, tracks.items.list.count);
    if (ok && joins_badly(&tracks))
        output->note(
            "%s: the samples differ in weight, and the viewer ignores weights while several "
            "threads are selected; select one at a time",
            selection->store.path);
    tracks_deinit(&tracks);
    return ok;
}

const struct report firefox_report = {
    .name = "firefox",
    .summary = "a profile for the Firefox Profiler, with -o",
    .takes = TAKES_SELECTION | TAKES_OUTPUT | TAKES_HIDING,
    .needs_single_items = true,
    .ending = ".json.gz",
    .render = render,
};
