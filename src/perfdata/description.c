#include "perfdata/description.h"

#include "base/file.h"
#include "perfdata/container/features.h"
#include "perfdata/losses.h"
#include "perfdata/simpleperf/simpleperf.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    UPDATE_UNIT,
    UPDATE_SCALE,
    UPDATE_NAME,
};

void description_deinit(struct description *description)
{
    events_deinit(&description->events);
    trace_formats_deinit(&description->trace_formats);
    stored_symbols_deinit(&description->recording.stored);
    vector_free(&description->build_ids);
    diagnostics_deinit(&description->diagnostics);
    arena_deinit(&description->memory);
}

bool description_add_event(struct description *description, struct cursor attr, struct cursor ids,
                           struct error *err)
{
    struct events *events = &description->events;
    if (!events_add(events, attr, ids, description->recording.name, err))
        return false;
    description->recording.events = events->list.items;
    description->recording.event_count = events->list.count;

    struct event_state *added = events_at(events, events->list.count - 1);
    // The kernel adds each new field at the end of the sample, where it disturbs no other.
    if (added->event.sample_type >= 2 * (uint64_t)PERF_SAMPLE_WEIGHT_STRUCT)
        diagnostics_add(
            &description->diagnostics, DIAGNOSTIC_SKIPPED, "sample fields", 1,
            "Samples have fields that are newer than this cpexport; they are left out.");
    return features_name_tracepoint(description, added) || fail_no_memory(err);
}

static bool add_attr_record(struct description *description, struct cursor *body, struct error *err)
{
    struct cursor head = *body;
    cursor_u32(&head);
    uint32_t size = cursor_u32(&head);
    struct cursor attr = cursor_split(body, size ? size : PERF_ATTR_SIZE_VER0);
    return attr.overrun || description_add_event(description, attr, *body, err);
}

// False when memory runs out.
static bool update_event(struct description *description, struct cursor *body)
{
    struct events *events = &description->events;
    uint64_t kind = cursor_u64(body);
    const struct event_source *source = events_find_source(events, cursor_u64(body));
    if (!source && events->list.count != 1)
        return true;
    struct event_state *state = source ? source->state : events_at(events, 0);

    if (kind == UPDATE_NAME)
        return events_rename(events, state, cursor_string(body));
    if (kind == UPDATE_UNIT) {
        state->recorded_unit = arena_copy_string(&events->memory, cursor_string(body));
        return state->recorded_unit && events_update_unit(events, state);
    }
    if (kind == UPDATE_SCALE) {
        uint64_t bits = cursor_u64(body);
        memcpy(&state->scale, &bits, sizeof state->scale);
        return events_update_unit(events, state);
    }
    return true;
}

// The index lists id, buffer, CPU and thread for each source. Where perf inject merged a guest's
// recording in, a second list gives the machine and the virtual CPU of each.
static void find_guests(struct events *events, struct cursor *body)
{
    uint64_t count = cursor_u64(body);
    struct cursor ids = *body;
    cursor_take_array(body, count, 4 * sizeof(uint64_t));
    for (; count && cursor_left(body) >= 2 * sizeof(uint64_t); count--) {
        struct event_source *source = events_find_source(events, cursor_u64(&ids));
        cursor_take(&ids, 3 * sizeof(uint64_t));
        int32_t machine_pid = (int32_t)cursor_u64(body);
        cursor_u64(body);
        if (source && machine_pid > 0) {
            source->guest_pid = machine_pid;
            events->ids_matter = true;
        }
    }
}

bool description_uses_record(uint32_t type)
{
    return type == TYPE_ATTR || type == TYPE_TRACING_DATA || type == TYPE_ID_INDEX ||
           type == TYPE_EVENT_UPDATE || type == TYPE_FEATURE || type == TYPE_STAT_CONFIG ||
           type == TYPE_EVENT_IDS || record_stores_symbols(type);
}

bool description_add_record(struct description *description, const struct raw_record *record,
                            struct error *err)
{
    struct cursor body = raw_record_body(record);
    bool ok = true;
    if (record->type == TYPE_ATTR) {
        ok = add_attr_record(description, &body, err);
    } else if (record->type == TYPE_TRACING_DATA) {
        ok = features_add(description, FEATURE_TRACING_DATA, body, err);
    } else if (record->type == TYPE_STAT_CONFIG) {
        ok = FAIL(err, ERROR_INPUT,
                  "%s: was made by `perf stat record`, which takes no samples. Use `perf record`",
                  description->recording.name);
    } else if (record->type == TYPE_ID_INDEX) {
        find_guests(&description->events, &body);
    } else if (record->type == TYPE_EVENT_UPDATE) {
        ok = update_event(description, &body) || fail_no_memory(err);
    } else if (record->type == TYPE_EVENT_IDS) {
        ok = simpleperf_add_event_ids(description, &body, err);
    } else if (record->type == TYPE_FEATURE) {
        // An empty one only ends the series. Build ids come as records of their own.
        uint64_t feature = cursor_u64(&body);
        if (cursor_left(&body) && feature != FEATURE_BUILD_ID)
            ok = features_add(description, feature, body, err);
    }
    if (body.overrun)
        note_damaged_record(&description->diagnostics, record->type);
    return ok;
}

void description_note_excess(struct description *description, const char *file, uint64_t offset,
                             uint64_t size, bool is_recording)
{
    char amount[32] = "The bytes";
    if (size)
        snprintf(amount, sizeof amount, "%" PRIu64 " byte%s", size, size == 1 ? "" : "s");
    const struct recording *recording = &description->recording;
    bool is_usual = !is_recording && recording->event_count && recording->events[0]->by_simpleperf;
    const char *cause = is_recording ? "Another recording starts there: give each its own file."
                        : is_usual
                            ? "simpleperf leaves the end of a longer file that it overwrites."
                            : "The recording itself is whole.";
    diagnostics_add(&description->diagnostics,
                    is_usual ? DIAGNOSTIC_SKIPPED : DIAGNOSTIC_UNUSABLE_FILE, path_base_name(file),
                    max_u64(size, 1),
                    "%s after the recording's end, at offset %" PRIu64 ", went unread. %s", amount,
                    offset, cause);
}

void description_note_incomplete(struct description *description, const char *file,
                                 const char *cause_format, ...)
{
    char cause[512];
    PASS_FORMAT(cause_format, vsnprintf, cause, sizeof cause);

    file = path_base_name(file);
    description->incomplete = true;
    vector_each (known, &description->diagnostics.list)
        if (known->kind == DIAGNOSTIC_INCOMPLETE && strcmp(known->subject, file) == 0)
            return;
    diagnostics_add(&description->diagnostics, DIAGNOSTIC_INCOMPLETE, file, 1,
                    "The recording is incomplete: this file %s.", cause);
}
