// Events of which each occurrence matters: tracepoints, and context-switches.
#pragma once

#include "catalog/catalog.h"
#include "perfdata/reader.h"
#include "perfdata/tracepoint/tracepoint.h"

// Whether -F or -c has left occurrences out of so many samples with that sum of periods. The kernel
// ignores -c where it reports each period, so there the periods tell.
static inline bool event_is_thinned(const struct event *event, uint64_t samples, uint64_t period)
{
    if (LIKELY(!event->uses_frequency && event->sample_period == 1) || !samples)
        return false;
    return event->uses_frequency ||
           (event->sample_period ? period == samples * event->sample_period : period > samples);
}

static inline bool sample_is_thinned(const struct record *record)
{
    return event_is_thinned(record->event, 1, record->sample.period);
}

static inline bool is_thinned_trace(const struct catalog_event *entry)
{
    return event_is_traced(entry->event) &&
           event_is_thinned(entry->event, entry->samples, entry->period);
}

void report_thinned_events(const struct catalog *catalog, struct diagnostics *diagnostics);

// An event as its recorded format describes it. Without one it has no fields.
struct traced_event {
    const char *name; // the bare one
    const char *format;
    struct trace_layout layout;
    struct arena memory;
};

// False when memory runs out. Deinit it then too.
bool traced_event_init(struct traced_event *traced, const struct reader *reader,
                       const struct event *event);
void traced_event_deinit(struct traced_event *traced);

// It outlives `traced`, and so has no name. Its size is 0 if there is none.
struct trace_field traced_event_field(const struct traced_event *traced, const char *name);

static inline struct cursor payload_of(const struct record *record)
{
    const struct sample_extras *extras = record->sample.extras;
    return extras && cursor_left(&extras->raw) ? extras->raw : cursor_over("", 0, false);
}
