#include "fleet/selection.h"

#include "base/embed.h"
#include "export/fingerprint.h"
#include "fleet/schema.h"

#include <inttypes.h>

EMBED_FILE(fleet_chosen_sql, "sql/clickhouse/chosen.sql");
EMBED_FILE(fleet_recordings_sql, "sql/clickhouse/recordings.sql");
EMBED_FILE(fleet_totals_sql, "sql/clickhouse/totals.sql");

#define RECORDING_LAYOUT "ks24sssssssnnnnnnnnnn[ss][ss8s][ss88888]"
#define MODIFIERS "(?::[ukhIGHpPSDWeb]+|/.*)?"

enum {
    DAYS,
    PROCESS,
    EVENTS,
    SELF,
    TOTAL,
};

#define NOT_SEEN 0
#define LEFT_OUT UINT32_MAX

void fleet_selection_deinit(struct fleet_selection *selection)
{
    vector_free(&selection->events);
    vector_free(&selection->parts);
    statements_deinit(&selection->sql);
    tuple_table_deinit(&selection->contents);
    vector_free(&selection->first_parts);
    hash_table_deinit(&selection->fingerprints);
    string_pool_deinit(&selection->strings);
}

static const char *event_condition(struct fleet_selection *selection)
{
    const char *event = selection->filters->event;
    struct statements *sql = &selection->sql;
    return !event ? "e = e"
                  : part_format(sql, "(e = %s OR %s)", part_string(sql, event),
                                part_glob(sql, "e", event, MODIFIERS));
}

static const char *make_condition(struct fleet_selection *selection, uint64_t since)
{
    const struct fleet_filters *filters = selection->filters;
    struct statements *sql = &selection->sql;
    struct text all = {0};
    text_format(&all, "toUInt32(recorded_at) >= %" PRIu64, since);
    if (filters->until)
        text_format(&all, " AND toUInt32(recorded_at) < %" PRIu64, filters->until);
    if (filters->hosts)
        text_format(&all, " AND %s", part_in_list(sql, "hostname", filters->hosts));
    if (filters->processes)
        text_format(&all, " AND arrayExists(p -> %s, processes)",
                    part_in_list(sql, "p", filters->processes));
    if (filters->event)
        text_format(&all, " AND arrayExists(e -> %s, event_names)", event_condition(selection));
    for (const char *const *label = filters->labels; *label; label++)
        text_format(&all, " AND arrayExists((k, v) -> %s, label_keys, label_values)",
                    part_in_list(sql, "concat(k, '=', v)", *label));
    return part_keep(sql, &all);
}

// The first mark, of content 0, tells that the row has come.
static bool take_contents(void *context, struct reply_row *row, struct error *err)
{
    struct fleet_selection *selection = context;
    if (selection->first_parts.count)
        return server_fail_incomplete(selection->server, "one list of recordings", err);
    for (uint64_t left = cursor_uleb128(&row->bytes); left; left--)
        if (!tuple_number(&selection->contents, take_key(row).words))
            return fail_no_memory(err);
    while (selection->first_parts.count <= tuple_count(&selection->contents))
        if (!vector_push(&selection->first_parts, NOT_SEEN))
            return fail_no_memory(err);
    return true;
}

// Pushes of one recording at once leave two rows if they differ in the day, or in the format of
// their databases, and so in the length of the fingerprint.
static bool note_fingerprint(struct fleet_selection *selection, const char *fingerprint,
                             bool *is_new)
{
    enum {
        HALF_ONLY = 1
    };
    size_t half = strnlen(fingerprint, FINGERPRINT_HALF);
    uint64_t rest = fingerprint[half] ? hash_string(fingerprint + half, 0) | 2 : HALF_ONLY;
    struct hash_search search = {.key = hash_bytes(fingerprint, half, 0)};
    *is_new = true;
    for (struct hash_slot *slot; (slot = hash_table_next(&selection->fingerprints, &search));)
        *is_new &= slot->number != rest && slot->number != HALF_ONLY && rest != HALF_ONLY;
    return !*is_new || hash_table_add_number(&selection->fingerprints, search.key, rest);
}

static void compare_options(struct fleet_selection *selection,
                            const struct selected_recording *recording)
{
    const recording_row *row = &recording->row;
    if (selection->other_options ||
        (recording->id > 1 && !differing_export_option(row, &selection->first)))
        return;
    const char *host = row->hostname.bytes, *given = row->export_options.bytes;
    const char *description =
        part_format(&selection->sql, "'%s' on %s", given, host ? host : "an unknown host");
    if (recording->id == 1) {
        selection->first = *row;
        selection->first_description = description;
    } else {
        selection->other_options = part_format(
            &selection->sql, "the recordings were exported with different options, %s and %s",
            selection->first_description, description);
    }
}

int64_t fleet_selection_find_event(const struct fleet_selection *selection, const char *name,
                                   const char *unit)
{
    vector_each (event, &selection->events)
        if (strcmp(event->name, name) == 0 && strcmp(event->unit, unit) == 0)
            return event - selection->events.items;
    return -1;
}

static bool take_part(struct fleet_selection *selection, struct reply_row *row,
                      struct selected_recording *recording)
{
    const char *name = take_string(row), *unit = take_string(row);
    if (fleet_selection_find_event(selection, name, unit) < 0) {
        struct selected_event event = {.name = string_pool_intern(&selection->strings, name),
                                       .unit = string_pool_intern(&selection->strings, unit)};
        if (!event.name || !event.unit || !vector_push(&selection->events, event))
            return false;
    }
    struct event_part part = {.recording_id = recording->id,
                              .event = (uint32_t)fleet_selection_find_event(selection, name, unit)};
    uint64_t *numbers[] = {&part.frequency, &part.interval, &part.rows, &part.cost.samples,
                           &part.cost.period};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = cursor_u64(&row->bytes);
    recording->samples += part.cost.samples;
    return vector_push(&selection->parts, part);
}

static void take_facts(struct reply_row *row, struct selected_recording *recording)
{
    recording->fingerprint = take_string(row);
    cursor_u16(&row->bytes);
    recording->recorded_at = cursor_u32(&row->bytes);
    recording_row *own = &recording->row;
    struct cell *texts[] = {&own->hostname,     &own->os_release,   &own->arch,
                            &own->perf_version, &own->command_line, &own->export_options,
                            &own->name};
    struct cell *numbers[] = {&own->first_time,   &own->last_time, &own->wall_clock_offset,
                              &own->lost_samples, &own->complete,  &own->has_lines,
                              &own->has_inlines,  &own->has_calls, &own->demangled,
                              &own->max_stack};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *text = take_string(row);
        *texts[i] = string_cell(*text || texts[i] == &own->export_options ? text : NULL);
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = take_nullable(row);
    recording->labels = take_tuples(row, "ss", &recording->label_count);
    recording->diagnostics = take_tuples(row, "ss8s", &recording->diagnostic_count);
}

static bool take_recording(void *context, struct reply_row *row, struct error *err)
{
    struct fleet_selection *selection = context;
    struct selected_recording recording = {.id = selection->count + 1};
    uint32_t number = tuple_find(&selection->contents, take_key(row).words);
    if (!number)
        return server_fail_incomplete(selection->server, "the recordings that were asked for", err);
    take_facts(row, &recording);
    bool is_new;
    if (!note_fingerprint(selection, recording.fingerprint, &is_new))
        return fail_no_memory(err);
    uint32_t *first_part = &selection->first_parts.items[number];
    if (!is_new) {
        *first_part = *first_part == NOT_SEEN ? LEFT_OUT : *first_part;
        return true;
    }
    *first_part = (uint32_t)selection->parts.count + 1;
    selection->count++;
    for (uint64_t left = cursor_uleb128(&row->bytes); left; left--)
        if (!take_part(selection, row, &recording))
            return fail_no_memory(err);
    compare_options(selection, &recording);
    return selection->visit(selection->context, &recording, err);
}

// Afterwards `contents` has only the recordings that count.
static bool settle_contents(struct fleet_selection *selection, struct error *err)
{
    struct tuple_table kept = {.width = KEY_WORDS};
    uint32_t *first_parts = selection->first_parts.items;
    bool ok = true;
    for (uint32_t number = 1; ok && number < selection->first_parts.count; number++) {
        uint32_t first = first_parts[number], at = 0;
        if (first == NOT_SEEN)
            ok = server_fail_incomplete(selection->server, "all the recordings", err);
        else if (first != LEFT_OUT &&
                 (at = tuple_number(&kept, tuple_at(&selection->contents, number))))
            first_parts[at] = first;
        else if (first != LEFT_OUT)
            ok = fail_no_memory(err);
    }
    tuple_table_deinit(&selection->contents);
    selection->contents = kept;
    return ok;
}

static void name_events(struct fleet_selection *selection, size_t count)
{
    struct text names = {0};
    for (size_t i = 0; i < count; i++)
        text_format(&names, "%s%s", i ? ", " : "",
                    part_string(&selection->sql, selection->events.items[i].name));
    selection->values[EVENTS] = (struct sql_value){"events", part_keep(&selection->sql, &names)};
}

bool fleet_selection_read(struct fleet_selection *selection, struct error *err)
{
    const struct fleet_filters *filters = selection->filters;
    struct statements *sql = &selection->sql;
    struct server *server = selection->server;
    struct fleet_settings settings;
    if (!fleet_read_settings(server, &settings, err))
        return false;
    uint64_t since = max_u64(filters->since, settings.kept_from);
    // An old server takes the first day of 1970 for no date.
    const char *days = part_format(
        sql, "day <= %s",
        part_day(sql, (filters->until ? max_u64(filters->until, 2 * SECONDS_A_DAY) : LATEST_DATE) /
                          SECONDS_A_DAY));
    if (since >= 2 * SECONDS_A_DAY)
        days = part_format(sql, "day >= %s AND %s", part_day(sql, since / SECONDS_A_DAY), days);
    selection->values[DAYS] = (struct sql_value){"days", days};
    selection->values[PROCESS] = (struct sql_value){
        "process", filters->processes ? part_in_list(sql, "process", filters->processes) : "1"};
    selection->contents.width = KEY_WORDS;

    const char *chosen = STATEMENT(sql, fleet_chosen_sql, {"days", days},
                                   {"condition", make_condition(selection, since)});
    const char *recordings =
        STATEMENT(sql, fleet_recordings_sql, {"days", days}, {"event", event_condition(selection)});
    bool ok = server_select(server, chosen, NULL, ROW_READER("K", take_contents, selection), err) &&
              (selection->first_parts.count ||
               server_fail_incomplete(server, "the list of recordings", err)) &&
              server_select(server, recordings, &selection->contents,
                            ROW_READER(RECORDING_LAYOUT, take_recording, selection), err) &&
              settle_contents(selection, err);
    name_events(selection, selection->events.count);
    return ok && (!sql->failed || fail_no_memory(err));
}

bool fleet_selection_has_samples(const struct fleet_selection *selection, struct error *err)
{
    return selection->parts.count ||
           FAIL(err, ERROR_INPUT, "%s: %s; cpfleet list shows what it has", selection->server->url,
                selection->count ? "the selected recordings have no samples"
                                 : "no recording is selected");
}

void fleet_selection_keep_first_event(struct fleet_selection *selection)
{
    name_events(selection, 1);
    vector_each (part, &selection->parts)
        part->is_counted =
            strcmp(selection->events.items[part->event].name, selection->events.items[0].name) != 0;
}

static struct event_part *find_part(struct fleet_selection *selection, struct reply_row *row)
{
    uint32_t number = tuple_find(&selection->contents, take_key(row).words);
    const char *name = take_string(row);
    const struct event_part *parts = selection->parts.items;
    size_t first = number ? selection->first_parts.items[number] - 1 : selection->parts.count;
    for (size_t at = first;
         at < selection->parts.count && parts[at].recording_id == parts[first].recording_id; at++)
        if (strcmp(selection->events.items[parts[at].event].name, name) == 0)
            return &selection->parts.items[at];
    return NULL;
}

static bool take_totals(void *context, struct reply_row *row, struct error *err)
{
    struct fleet_selection *selection = context;
    struct event_part *part = find_part(selection, row);
    if (!part || part->is_counted || cursor_u64(&row->bytes) != part->rows)
        return server_fail_incomplete(selection->server, ALL_SUMS, err);
    struct cost *costs[] = {&part->cost, &part->self, &part->total};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        costs[i]->samples = cursor_u64(&row->bytes);
        costs[i]->period = cursor_u64(&row->bytes);
    }
    part->is_counted = true;
    return true;
}

bool fleet_selection_count_parts(struct fleet_selection *selection, const char *self,
                                 const char *total, struct error *err)
{
    selection->values[SELF] = (struct sql_value){"self", self};
    selection->values[TOTAL] = (struct sql_value){"total", total};
    if (!server_select(selection->server,
                       statement_expand(&selection->sql, fleet_totals_sql, selection->values),
                       &selection->contents, ROW_READER("ks8888888", take_totals, selection), err))
        return false;
    vector_each (part, &selection->parts)
        if (!part->is_counted)
            return server_fail_incomplete(selection->server, ALL_SUMS, err);
    return true;
}
