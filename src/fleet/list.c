#include "fleet/list.h"

#define COLUMNS "seconds_at, host, samples, events, labels, name, fingerprint"
#define QUERY                                                                               \
    "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', seconds_at, 'unixepoch') AS recorded_at, host, " \
    "samples, events, labels, name, fingerprint FROM result"

static const struct text_column columns[] = {
    {"Recorded", "recorded_at", STYLE_WORD},
    {"Host", "host", STYLE_KEY},
    {"Samples", "samples", STYLE_COUNT},
    {"Events", "events", STYLE_NAME},
    {"Labels", "labels", STYLE_NAME},
    {"Name", "name", STYLE_NAME},
    {0},
};

struct listing {
    struct fleet_selection selection;
    struct result result;
    size_t listed_parts;
};

static bool add_row(void *context, struct selected_recording *recording, struct error *err)
{
    struct listing *listing = context;
    const struct fleet_selection *selection = &listing->selection;
    struct text events = {0}, labels = {0};
    while (listing->listed_parts < selection->parts.count)
        text_format(
            &events, "%s%s", events.length ? " " : "",
            selection->events.items[selection->parts.items[listing->listed_parts++].event].name);
    for (uint64_t left = recording->label_count; left; left--) {
        const char *key = take_string(&recording->labels), *value = take_string(&recording->labels);
        text_format(&labels, "%s%s=%s", labels.length ? " " : "", key, value);
    }
    struct cell cells[] = {
        integer_cell(recording->recorded_at),      recording->row.hostname,
        integer_cell((int64_t)recording->samples), string_cell(text_string(&events)),
        string_cell(text_string(&labels)),         recording->row.name,
        string_cell(recording->fingerprint)};
    listing->result.width = COUNT_OF(cells);
    bool ok = (!(events.failed || labels.failed) || fail_no_memory(err)) &&
              result_add(&listing->result, cells, err);
    text_deinit(&events);
    text_deinit(&labels);
    return ok;
}

struct request {
    struct server *server;
    const struct fleet_filters *filters;
    const struct printing *printing;
};

static bool try_list(void *context, struct error *err)
{
    const struct request *request = context;
    struct listing listing = {.selection = {.server = request->server,
                                            .filters = request->filters,
                                            .visit = add_row,
                                            .context = &listing},
                              .result.columns = COLUMNS};
    bool ok = fleet_selection_read(&listing.selection, err) &&
              result_print(&listing.result, QUERY, columns, request->printing, err);
    if (ok && !listing.selection.count)
        request->printing->output->note("no recording is selected");
    fleet_selection_deinit(&listing.selection);
    result_deinit(&listing.result);
    return ok;
}

bool fleet_list(struct server *server, const struct fleet_filters *filters,
                const struct printing *printing, struct error *err)
{
    return server_retry(server, try_list, &(struct request){server, filters, printing}, err);
}
