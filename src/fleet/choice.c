#include "fleet/choice.h"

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

void choice_deinit(struct choice *choice)
{
    vector_free(&choice->events);
    vector_free(&choice->parts);
    statements_deinit(&choice->sql);
    tuple_table_deinit(&choice->contents);
    vector_free(&choice->first_parts);
    hash_table_deinit(&choice->fingerprints);
    string_pool_deinit(&choice->strings);
}

static const char *event_condition(struct choice *choice)
{
    const char *event = choice->filters->event;
    struct statements *sql = &choice->sql;
    return !event ? "e = e"
                  : part_format(sql, "(e = %s OR %s)", part_string(sql, event),
                                part_glob(sql, "e", event, MODIFIERS));
}

static const char *make_condition(struct choice *choice, uint64_t since)
{
    const struct fleet_filters *filters = choice->filters;
    struct statements *sql = &choice->sql;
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
        text_format(&all, " AND arrayExists(e -> %s, event_names)", event_condition(choice));
    for (const char *const *label = filters->labels; *label; label++)
        text_format(&all, " AND arrayExists((k, v) -> %s, label_keys, label_values)",
                    part_in_list(sql, "concat(k, '=', v)", *label));
    return part_keep(sql, &all);
}

// The first mark, of content 0, tells that the row has come.
static bool take_contents(void *context, struct reply_row *row, struct error *err)
{
    struct choice *choice = context;
    if (choice->first_parts.count)
        return server_fail_incomplete(choice->server, "one list of recordings", err);
    for (uint64_t left = cursor_uleb128(&row->bytes); left; left--)
        if (!tuple_number(&choice->contents, take_key(row).words))
            return fail_no_memory(err);
    while (choice->first_parts.count <= tuple_count(&choice->contents))
        if (!vector_push(&choice->first_parts, NOT_SEEN))
            return fail_no_memory(err);
    return true;
}

// Pushes of one recording at once leave two rows if they differ in the day, or in the format of
// their databases, and so in the length of the fingerprint.
static bool note_fingerprint(struct choice *choice, const char *fingerprint, bool *is_new)
{
    enum {
        HALF_ONLY = 1
    };
    size_t half = strnlen(fingerprint, FINGERPRINT_HALF);
    uint64_t rest = fingerprint[half] ? hash_string(fingerprint + half, 0) | 2 : HALF_ONLY;
    struct hash_search search = {.key = hash_bytes(fingerprint, half, 0)};
    *is_new = true;
    for (struct hash_slot *slot; (slot = hash_table_next(&choice->fingerprints, &search));)
        *is_new &= slot->number != rest && slot->number != HALF_ONLY && rest != HALF_ONLY;
    return !*is_new || hash_table_add_number(&choice->fingerprints, search.key, rest);
}

static void compare_options(struct choice *choice, const struct chosen_recording *recording)
{
    const recording_row *row = &recording->row;
    if (choice->other_options ||
        (recording->id > 1 && !differing_export_option(row, &choice->first)))
        return;
    const char *host = row->hostname.bytes, *given = row->export_options.bytes;
    const char *description =
        part_format(&choice->sql, "'%s' on %s", given, host ? host : "an unknown host");
    if (recording->id == 1) {
        choice->first = *row;
        choice->first_description = description;
    } else {
        choice->other_options = part_format(
            &choice->sql, "the recordings were exported with different options, %s and %s",
            choice->first_description, description);
    }
}

int64_t choice_find_event(const struct choice *choice, const char *name, const char *unit)
{
    vector_each (event, &choice->events)
        if (strcmp(event->name, name) == 0 && strcmp(event->unit, unit) == 0)
            return event - choice->events.items;
    return -1;
}

static bool take_part(struct choice *choice, struct reply_row *row,
                      struct chosen_recording *recording)
{
    const char *name = take_string(row), *unit = take_string(row);
    if (choice_find_event(choice, name, unit) < 0) {
        struct chosen_event event = {.name = string_pool_intern(&choice->strings, name),
                                     .unit = string_pool_intern(&choice->strings, unit)};
        if (!event.name || !event.unit || !vector_push(&choice->events, event))
            return false;
    }
    struct event_part part = {.recording_id = recording->id,
                              .event = (uint32_t)choice_find_event(choice, name, unit)};
    uint64_t *numbers[] = {&part.frequency, &part.interval, &part.rows, &part.cost.samples,
                           &part.cost.period};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = cursor_u64(&row->bytes);
    recording->samples += part.cost.samples;
    return vector_push(&choice->parts, part);
}

static void take_facts(struct reply_row *row, struct chosen_recording *recording)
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
    struct choice *choice = context;
    struct chosen_recording recording = {.id = choice->count + 1};
    uint32_t number = tuple_find(&choice->contents, take_key(row).words);
    if (!number)
        return server_fail_incomplete(choice->server, "the recordings that were asked for", err);
    take_facts(row, &recording);
    bool is_new;
    if (!note_fingerprint(choice, recording.fingerprint, &is_new))
        return fail_no_memory(err);
    uint32_t *first_part = &choice->first_parts.items[number];
    if (!is_new) {
        *first_part = *first_part == NOT_SEEN ? LEFT_OUT : *first_part;
        return true;
    }
    *first_part = (uint32_t)choice->parts.count + 1;
    choice->count++;
    for (uint64_t left = cursor_uleb128(&row->bytes); left; left--)
        if (!take_part(choice, row, &recording))
            return fail_no_memory(err);
    compare_options(choice, &recording);
    return choice->visit(choice->context, &recording, err);
}

// Afterwards `contents` has only the recordings that count.
static bool settle_contents(struct choice *choice, struct error *err)
{
    struct tuple_table kept = {.width = KEY_WORDS};
    uint32_t *first_parts = choice->first_parts.items;
    bool ok = true;
    for (uint32_t number = 1; ok && number < choice->first_parts.count; number++) {
        uint32_t first = first_parts[number], at = 0;
        if (first == NOT_SEEN)
            ok = server_fail_incomplete(choice->server, "all the recordings", err);
        else if (first != LEFT_OUT &&
                 (at = tuple_number(&kept, tuple_at(&choice->contents, number))))
            first_parts[at] = first;
        else if (first != LEFT_OUT)
            ok = fail_no_memory(err);
    }
    tuple_table_deinit(&choice->contents);
    choice->contents = kept;
    return ok;
}

static void name_events(struct choice *choice, size_t count)
{
    struct text names = {0};
    for (size_t i = 0; i < count; i++)
        text_format(&names, "%s%s", i ? ", " : "",
                    part_string(&choice->sql, choice->events.items[i].name));
    choice->values[EVENTS] = (struct sql_value){"events", part_keep(&choice->sql, &names)};
}

bool choice_read(struct choice *choice, struct error *err)
{
    const struct fleet_filters *filters = choice->filters;
    struct statements *sql = &choice->sql;
    struct server *server = choice->server;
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
    choice->values[DAYS] = (struct sql_value){"days", days};
    choice->values[PROCESS] = (struct sql_value){
        "process", filters->processes ? part_in_list(sql, "process", filters->processes) : "1"};
    choice->contents.width = KEY_WORDS;

    const char *chosen = STATEMENT(sql, fleet_chosen_sql, {"days", days},
                                   {"condition", make_condition(choice, since)});
    const char *recordings =
        STATEMENT(sql, fleet_recordings_sql, {"days", days}, {"event", event_condition(choice)});
    bool ok = server_select(server, chosen, NULL, ROW_READER("K", take_contents, choice), err) &&
              (choice->first_parts.count ||
               server_fail_incomplete(server, "the list of recordings", err)) &&
              server_select(server, recordings, &choice->contents,
                            ROW_READER(RECORDING_LAYOUT, take_recording, choice), err) &&
              settle_contents(choice, err);
    name_events(choice, choice->events.count);
    return ok && (!sql->failed || fail_no_memory(err));
}

bool choice_has_samples(const struct choice *choice, struct error *err)
{
    return choice->parts.count ||
           FAIL(err, ERROR_INPUT, "%s: %s; cpfleet list shows what it has", choice->server->url,
                choice->count ? "the selected recordings have no samples"
                              : "no recording is selected");
}

void choice_keep_first_event(struct choice *choice)
{
    name_events(choice, 1);
    vector_each (part, &choice->parts)
        part->is_counted =
            strcmp(choice->events.items[part->event].name, choice->events.items[0].name) != 0;
}

static struct event_part *find_part(struct choice *choice, struct reply_row *row)
{
    uint32_t number = tuple_find(&choice->contents, take_key(row).words);
    const char *name = take_string(row);
    const struct event_part *parts = choice->parts.items;
    size_t first = number ? choice->first_parts.items[number] - 1 : choice->parts.count;
    for (size_t at = first;
         at < choice->parts.count && parts[at].recording_id == parts[first].recording_id; at++)
        if (strcmp(choice->events.items[parts[at].event].name, name) == 0)
            return &choice->parts.items[at];
    return NULL;
}

static bool take_totals(void *context, struct reply_row *row, struct error *err)
{
    struct choice *choice = context;
    struct event_part *part = find_part(choice, row);
    if (!part || part->is_counted || cursor_u64(&row->bytes) != part->rows)
        return server_fail_incomplete(choice->server, ALL_SUMS, err);
    struct cost *costs[] = {&part->cost, &part->self, &part->total};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        costs[i]->samples = cursor_u64(&row->bytes);
        costs[i]->period = cursor_u64(&row->bytes);
    }
    part->is_counted = true;
    return true;
}

bool choice_count_parts(struct choice *choice, const char *self, const char *total,
                        struct error *err)
{
    choice->values[SELF] = (struct sql_value){"self", self};
    choice->values[TOTAL] = (struct sql_value){"total", total};
    if (!server_select(choice->server,
                       statement_expand(&choice->sql, fleet_totals_sql, choice->values),
                       &choice->contents, ROW_READER("ks8888888", take_totals, choice), err))
        return false;
    vector_each (part, &choice->parts)
        if (!part->is_counted)
            return server_fail_incomplete(choice->server, ALL_SUMS, err);
    return true;
}
