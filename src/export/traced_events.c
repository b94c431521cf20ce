#include "export/traced_events.h"

#include "base/thinning.h"
#include "naming/event_names.h"

#include <inttypes.h>

void report_thinned_events(const struct catalog *catalog, struct diagnostics *diagnostics)
{
    vector_each (entry, &catalog->events) {
        const struct event *event = entry->event;
        if (is_thinned_trace(entry))
            diagnostics_add(diagnostics, DIAGNOSTIC_THINNED, event->name, entry->samples,
                            "%s was sampled %s, so only %" PRIu64 " of its occurrences were "
                            "recorded. %s",
                            event->name,
                            event->uses_frequency ? "at a frequency (-F)" : "with a period (-c)",
                            entry->samples, thinning_remedy(event->type == PERF_TYPE_TRACEPOINT));
    }
}

bool traced_event_init(struct traced_event *traced, const struct reader *reader,
                       const struct event *event)
{
    const struct trace_formats *formats = reader_trace_formats(reader);
    const struct trace_format *format =
        event->type == PERF_TYPE_TRACEPOINT ? trace_formats_find(formats, event->config) : NULL;
    *traced = (struct traced_event){.format = format ? (const char *)format->text.at : ""};
    if (format) {
        traced->name = format->name;
        return trace_layout_parse(&traced->layout, format, formats->long_size, &traced->memory);
    }
    struct text bare = {0};
    event_bare_name(event->name, &bare);
    traced->name = bare.failed ? NULL : arena_copy_string(&traced->memory, text_string(&bare));
    text_deinit(&bare);
    return traced->name;
}

void traced_event_deinit(struct traced_event *traced)
{
    vector_free(&traced->layout.fields);
    arena_deinit(&traced->memory);
}

struct trace_field traced_event_field(const struct traced_event *traced, const char *name)
{
    vector_each (field, &traced->layout.fields)
        if (strcmp(field->name, name) == 0) {
            struct trace_field found = *field;
            found.name = NULL;
            return found;
        }
    return (struct trace_field){0};
}
