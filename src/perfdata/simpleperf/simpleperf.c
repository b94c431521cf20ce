#include "perfdata/simpleperf/simpleperf.h"

#include "base/containers/hash.h"
#include "perfdata/losses.h"

static uint64_t event_key(uint64_t type, uint64_t config)
{
    return hash_bytes(&config, sizeof config, type);
}

// Cuts the last ",NUMBER" off the line.
static bool cut_number(char *line, uint64_t *number)
{
    char *comma = strrchr(line, ',');
    if (!comma)
        return false;
    *comma = '\0';
    *number = strtoull(comma + 1, NULL, 10);
    return true;
}

// As simpleperf shows them.
static const char *modifier(const struct event_state *state)
{
    if (state->event.exclude_kernel == state->exclude_user)
        return "";
    return state->exclude_user ? ":k" : ":u";
}

// The list has a line "NAME,TYPE,CONFIG" for each kind of event.
static bool name_events(struct events *events, const char *list)
{
    struct hash_table names = {0};
    char *rest = arena_copy_string(&events->memory, list);
    bool ok = rest;
    for (char *line; ok && (line = strsep(&rest, "\n"));) {
        uint64_t type, config;
        if (cut_number(line, &config) && cut_number(line, &type) &&
            !hash_table_pointer(&names, event_key(type, config)))
            ok = hash_table_add_pointer(&names, event_key(type, config), line);
    }
    for (size_t i = 0; ok && i < events->list.count; i++) {
        struct event_state *state = events_at(events, i);
        const char *name =
            hash_table_pointer(&names, event_key(state->event.type, state->event.config));
        ok = !name || ((name = arena_format(&events->memory, "%.255s%s", name, modifier(state))) &&
                       events_rename(events, state, name));
    }
    hash_table_deinit(&names);
    return ok;
}

// Keys and values, each ending in a NUL.
bool simpleperf_parse_meta_info(struct description *description, struct cursor *body)
{
    const char *event_list = "", *version = "";
    while (cursor_left(body)) {
        const char *key = cursor_string(body), *value = cursor_string(body);
        if (strcmp(key, "event_type_info") == 0)
            event_list = value;
        else if (strcmp(key, "simpleperf_version") == 0)
            version = value;
    }
    vector_each (event, &description->events.list)
        (*event)->by_simpleperf = true;
    description->recording.perf_version =
        arena_format(&description->memory, "simpleperf%s%s", *version ? " " : "", version);
    return description->recording.perf_version && name_events(&description->events, event_list);
}

bool simpleperf_parse_files(struct description *description, struct cursor *body)
{
    return stored_symbols_add_files(&description->recording.stored, body, false);
}

bool simpleperf_parse_files2(struct description *description, struct cursor *body)
{
    return stored_symbols_add_files(&description->recording.stored, body, true);
}

bool simpleperf_add_event_ids(struct description *description, struct cursor *body,
                              struct error *err)
{
    struct events *events = &description->events;
    for (uint64_t count = cursor_u64(body); count && !body->overrun; count--) {
        uint64_t index = cursor_u64(body);
        struct cursor id = cursor_split(body, sizeof(uint64_t));
        if (index < events->list.count &&
            !events_add_ids(events, events_at(events, index), id, description->recording.name, err))
            return false;
    }
    return true;
}

bool simpleperf_gather_symbols(struct description *description, struct stream_spec records,
                               struct error *err)
{
    struct stream stream = stream_over(records);
    struct raw_record record;
    enum read_step step = STEP_RECORD;
    bool ok = true;
    while (ok && (step = stream_next(&stream, &record, err)) == STEP_RECORD) {
        if (!record_stores_symbols(record.type))
            continue;
        struct cursor body = raw_record_body(&record);
        ok = stored_symbols_add_record(&description->recording.stored, record.type, &body) ||
             fail_no_memory(err);
        if (body.overrun)
            note_damaged_record(&description->diagnostics, record.type);
    }
    stream_deinit(&stream);
    return ok && step != STEP_FAILED;
}
