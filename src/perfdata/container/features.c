#include "perfdata/container/features.h"

#include "base/text.h"
#include "perfdata/records/parse.h"
#include "perfdata/simpleperf/simpleperf.h"

#include <inttypes.h>
#include <stdio.h>

// A parser leaves a damaged body overrun, and gives false when memory runs out.
typedef bool feature_parser(struct description *description, struct cursor *body);

// A length, then text padded with NULs.
static const char *take_string(struct cursor *body)
{
    uint32_t size = cursor_u32(body);
    struct cursor padded = cursor_split(body, size);
    const char *string = cursor_string(&padded);
    body->overrun |= size && padded.overrun;
    return string;
}

static bool keep_string(struct description *description, const char *string, const char **kept)
{
    return !*string || (*kept = arena_copy_string(&description->memory, string));
}

static bool parse_hostname(struct description *description, struct cursor *body)
{
    return keep_string(description, take_string(body), &description->recording.hostname);
}

static bool parse_os_release(struct description *description, struct cursor *body)
{
    return keep_string(description, take_string(body), &description->recording.os_release);
}

static bool parse_version(struct description *description, struct cursor *body)
{
    return keep_string(description, take_string(body), &description->recording.perf_version);
}

static bool parse_arch(struct description *description, struct cursor *body)
{
    return keep_string(description, take_string(body), &description->recording.arch);
}

static bool parse_command_line(struct description *description, struct cursor *body)
{
    struct text line = {0};
    for (uint32_t count = cursor_u32(body); count && !body->overrun; count--)
        text_format(&line, "%s%s", line.length ? " " : "", take_string(body));
    bool ok = !line.failed && (body->overrun || keep_string(description, text_string(&line),
                                                            &description->recording.command_line));
    text_deinit(&line);
    return ok;
}

static bool parse_clock_data(struct description *description, struct cursor *body)
{
    uint32_t version = cursor_u32(body);
    cursor_u32(body); // which clock
    uint64_t wall_time = cursor_u64(body), sample_time = cursor_u64(body);
    if (version == 1 && !body->overrun) {
        description->recording.has_wall_clock = true;
        description->recording.wall_clock_offset = (int64_t)(wall_time - sample_time);
    }
    return true;
}

// Each event's attr and ids over again, in the same order, with its name.
static bool parse_event_descriptions(struct description *description, struct cursor *body)
{
    struct events *events = &description->events;
    uint32_t count = cursor_u32(body), attr_size = cursor_u32(body);
    for (size_t i = 0; i < count && i < events->list.count; i++) {
        cursor_take(body, attr_size);
        uint32_t id_count = cursor_u32(body);
        const char *name = take_string(body);
        cursor_take_array(body, id_count, sizeof(uint64_t));
        if (body->overrun)
            break;
        if (!events_rename(events, events_at(events, i), name))
            return false;
    }
    return true;
}

// Each group is a run of events. If one of them counts by branch, the samples of all have the
// counts.
static bool parse_groups(struct description *description, struct cursor *body)
{
    const struct events *events = &description->events;
    uint64_t end = 0;
    for (uint32_t count = cursor_u32(body); count; count--) {
        take_string(body);
        uint64_t leader = cursor_u32(body), size = cursor_u32(body), counters = 0;
        if (body->overrun || leader < end)
            break;
        end = min_u64(leader + size, events->list.count);
        for (uint64_t i = leader; i < end; i++)
            counters |= events->list.items[i]->branch_sample_type & BRANCH_SAMPLE_COUNTERS;
        for (uint64_t i = leader; i < end; i++)
            events->list.items[i]->branch_sample_type |= counters;
    }
    return true;
}

static bool note_decoded_trace(struct description *description, struct cursor *body)
{
    diagnostics_add(&description->diagnostics, DIAGNOSTIC_AUX_DATA, "hardware trace",
                    cursor_left(body),
                    "The recording holds the branches of an ETM trace, which are no samples. "
                    "`simpleperf inject` reads them.");
    return true;
}

// The entries are laid out as BUILD_ID records.
static bool parse_build_ids(struct description *description, struct cursor *body)
{
    while (cursor_left(body)) {
        cursor_u32(body);
        uint16_t misc = cursor_u16(body), size = cursor_u16(body);
        struct cursor entry = cursor_split(body, (uint64_t)size - RECORD_HEADER_SIZE);
        struct named_build_id named = parse_build_id(&entry, misc);
        if (entry.overrun) {
            body->overrun = true;
            break;
        }
        struct named_build_id *kept = arena_allocate(&description->memory, sizeof *kept);
        if (!kept || !(named.path = arena_copy_string(&description->memory, named.path)))
            return false;
        *kept = named;
        struct record record;
        make_blank(&record, RECORD_BUILD_ID, misc);
        record.build_id = kept;
        if (!vector_push(&description->build_ids, record))
            return false;
    }
    return true;
}

bool features_name_tracepoint(struct description *description, struct event_state *state)
{
    if (state->event.type != PERF_TYPE_TRACEPOINT || state->has_recorded_name)
        return true;
    const struct trace_format *format =
        trace_formats_find(&description->trace_formats, state->event.config);
    return !format || events_rename(&description->events, state, format->name);
}

// perf writes the formats once, so a repeat has nothing to add.
static bool parse_tracing_data(struct description *description, struct cursor *body)
{
    if (description->trace_formats.by_id.count)
        return true;
    if (!trace_formats_load(&description->trace_formats, body))
        return false;
    size_t count = description->trace_formats.by_id.count ? description->events.list.count : 0;
    for (size_t i = 0; i < count; i++)
        if (!features_name_tracepoint(description, events_at(&description->events, i)))
            return false;
    return true;
}

static feature_parser *const parsers[] = {
    [FEATURE_TRACING_DATA] = parse_tracing_data,
    [FEATURE_BUILD_ID] = parse_build_ids,
    [FEATURE_HOSTNAME] = parse_hostname,
    [FEATURE_OS_RELEASE] = parse_os_release,
    [FEATURE_VERSION] = parse_version,
    [FEATURE_ARCH] = parse_arch,
    [FEATURE_COMMAND_LINE] = parse_command_line,
    [FEATURE_EVENT_DESCRIPTIONS] = parse_event_descriptions,
    [FEATURE_GROUPS] = parse_groups,
    [FEATURE_CLOCK_DATA] = parse_clock_data,
    [FEATURE_FILES] = simpleperf_parse_files,
    [FEATURE_META_INFO] = simpleperf_parse_meta_info,
    [FEATURE_FILES2] = simpleperf_parse_files2,
    [FEATURE_DECODED_TRACE] = note_decoded_trace,
};

bool features_use(uint64_t feature)
{
    return feature < COUNT_OF(parsers) && parsers[feature];
}

static bool is_known(uint64_t feature)
{
    return feature <= FEATURE_LAST_KNOWN_OF_PERF ||
           (feature >= FEATURE_FIRST_OF_SIMPLEPERF && feature <= FEATURE_LAST_KNOWN_OF_SIMPLEPERF);
}

bool features_add(struct description *description, uint64_t feature, struct cursor body,
                  struct error *err)
{
    if (features_use(feature) && !parsers[feature](description, &body))
        return fail_no_memory(err);
    if (!is_known(feature) || body.overrun) {
        char subject[32];
        feature = min_u64(feature, FEATURE_BITS);
        snprintf(subject, sizeof subject, "feature %" PRIu64, feature);
        diagnostics_add(&description->diagnostics, DIAGNOSTIC_SKIPPED, subject, 1,
                        "Header %s is %s, and was skipped.", subject,
                        body.overrun ? "damaged" : "newer than this cpexport");
    }
    return true;
}
