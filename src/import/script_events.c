#include "import/script_events.h"

#include "base/thinning.h"
#include "naming/event_names.h"

void script_events_deinit(struct script_events *events)
{
    vector_free(&events->list);
    hash_table_deinit(&events->by_name);
}

static struct script_event *event_named(struct script_events *events, struct importer *importer,
                                        struct cursor text)
{
    const char *name = names_keep(&importer->names, text);
    if (!name)
        return NULL;
    uint64_t number = hash_table_number(&events->by_name, (uintptr_t)name);
    if (number)
        return &events->list.items[number - 1];
    if (vector_push(&events->list, (struct script_event){.name = name}) &&
        hash_table_add_number(&events->by_name, (uintptr_t)name, events->list.count))
        return &events->list.items[events->list.count - 1];
    return null_for_no_memory(importer->err);
}

// What stands between `key` and the next `end`; empty if there is no such key.
static struct cursor value_after(struct cursor line, const char *key, const char *end)
{
    const unsigned char *start = find_text(line, key);
    line.at = start ? start + strlen(key) : line.end;
    const unsigned char *stop = find_text(line, end);
    return between(line.at, stop ? stop : line.end);
}

static bool read_attributes(struct script_events *events, struct importer *importer,
                            struct cursor line)
{
    struct cursor name = value_after(line, "name = ", ", ");
    if (!cursor_left(&name) || starts_with(name, "dummy"))
        return true;
    struct script_event *event = event_named(events, importer, name);
    if (!event)
        return false;
    read_number(value_after(line, "sample_freq } = ", ","), &event->rate);
    event->is_frequency = find_text(line, ", freq = 1");
    read_number(value_after(line, "sample_max_stack = ", ","), &events->chain_limit);
    return true;
}

// As in `2025-01-31 12:00:00.5 = 1738324800.5 (TOD) = 4711.25 (monotonic)`.
static void read_reference_time(recording_row *row, struct cursor value)
{
    int64_t wall, own;
    if (script_parse_seconds(value_after(value, " = ", " "), &wall) &&
        script_parse_seconds(value_after(value, "(TOD) = ", " "), &own))
        row->wall_clock_offset = integer_cell(wall - own);
}

bool script_read_comment(struct script_events *events, struct importer *importer,
                         struct cursor line)
{
    const unsigned char *colon = find_text(line, ":");
    if (!colon)
        return true;
    struct cursor key = trimmed(between(line.at + 1, colon));
    struct cursor value = trimmed(between(colon + 1, line.end));
    recording_row *row = &importer->row;
    const struct {
        const char *key;
        struct cell *cell;
    } facts[] = {{"hostname", &row->hostname},
                 {"os release", &row->os_release},
                 {"perf version", &row->perf_version},
                 {"arch", &row->arch},
                 {"cmdline", &row->command_line}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (starts_with(key, facts[i].key) && cursor_left(&value) && !facts[i].cell->bytes) {
            *facts[i].cell = string_cell(names_keep(&importer->names, value));
            return facts[i].cell->bytes;
        }
    if (starts_with(key, "reference time"))
        read_reference_time(row, value);
    return !starts_with(key, "event") || read_attributes(events, importer, value);
}

static bool add_event(struct script_event *event, struct importer *importer, int64_t position,
                      const struct script_header *header)
{
    struct text text = {0};
    event_bare_name(event->name, &text);
    const char *bare = text_string(&text);
    bool is_time = strcmp(bare, "cpu-clock") == 0 || strcmp(bare, "task-clock") == 0 ||
                   strcmp(bare, "offcpu-time") == 0;
    // Old perf leaves out a tracepoint's group, and its period always.
    event->has_payload = header->period == -1 || (strchr(bare, ':') && !strchr(bare, '=')) ||
                         !cursor_left(&header->event);
    bool is_traced = event->has_payload && (strchr(bare, ':') || cursor_left(&header->payload));
    bool has_periods = header->period != -1 || (event->rate && !event->is_frequency);
    bool is_thinned = is_traced && (event->is_frequency || event->rate > 1);
    bool ok = !text.failed || fail_no_memory(importer->err);
    text_deinit(&text);

    struct diagnostics *diagnostics = &importer->outcome->diagnostics;
    const char *unit = is_time ? "nanoseconds" : "events";
    if (is_thinned)
        diagnostics_add(diagnostics, DIAGNOSTIC_THINNED, event->name, 1,
                        "Only some of its occurrences were recorded. %s", thinning_remedy(true));
    if (!has_periods && (!is_traced || is_thinned)) {
        unit = "samples";
        diagnostics_add(diagnostics, DIAGNOSTIC_SKIPPED, event->name, 1,
                        "The text has no periods, so each sample counts 1. `perf script -F "
                        "+period` prints them.");
    }
    event_part_row part = {.position = integer_cell(position),
                           .sample_freq = nonzero_cell(event->is_frequency ? event->rate : 0),
                           .sample_period = nonzero_cell(event->is_frequency ? 0 : event->rate),
                           .thinned = integer_cell(is_thinned)};
    return ok && (event->id = importer_event(importer, event->name, unit, part));
}

const struct script_event *script_find_event(struct script_events *events,
                                             struct importer *importer,
                                             const struct script_header *header,
                                             struct imported_sample *sample)
{
    bool is_named = cursor_left(&header->event);
    struct script_event *event =
        !is_named && events->list.count == 1
            ? events->list.items
            : event_named(events, importer, is_named ? header->event : over_string("samples"));
    if (!event || (!event->id && !add_event(event, importer, event - events->list.items, header)))
        return NULL;
    sample->event_id = event->id;
    sample->period = header->period != -1                  ? header->period
                     : event->rate && !event->is_frequency ? event->rate
                                                           : 1;
    return event;
}
