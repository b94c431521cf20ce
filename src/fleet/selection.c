#include "fleet/selection.h"

#include "base/embed.h"
#include "export/fingerprint.h"
#include "naming/event_names.h"

#include <inttypes.h>

EMBED_FILE(fleet_chosen_sql, "sql/clickhouse/chosen.sql");
EMBED_FILE(fleet_recordings_sql, "sql/clickhouse/recordings.sql");
EMBED_FILE(fleet_event_names_sql, "sql/clickhouse/event_names.sql");
EMBED_FILE(fleet_shards_of_sums_sql, "sql/clickhouse/shards_of_sums.sql");
EMBED_FILE(fleet_totals_sql, "sql/clickhouse/totals.sql");

#define RECORDING_LAYOUT "ks24sssssssnnnnnnnnnn[ss][ss8s][ss88888]"

enum {
    DAYS,
    PROCESS,
    EVENTS,
    SELF,
    TOTAL,
    SUMS,
};

#define NOT_SEEN 0
#define LEFT_OUT UINT32_MAX

void fleet_selection_deinit(struct fleet_selection *selection)
{
    vector_free(&selection->events);
    vector_free(&selection->parts);
    statements_deinit(&selection->sql);
    tuple_table_deinit(&selection->contents);
    tuple_table_deinit(&selection->on_one_shard);
    tuple_table_deinit(&selection->on_several);
    details_deinit(&selection->details);
    vector_free(&selection->first_parts);
    hash_table_deinit(&selection->fingerprints);
    string_pool_deinit(&selection->strings);
}

static bool take_event_names(void *context, struct reply_row *row, struct error *err)
{
    struct fleet_selection *selection = context;
    struct statements *sql = &selection->sql;
    const char *typed = selection->filters->event;
    struct text condition = {0}, scratch = {0};
    text_format(&condition, "e IN (%s", part_string(sql, typed));
    for (uint64_t left = cursor_uleb128(&row->bytes); left; left--) {
        const char *name = take_string(row);
        if (event_match(name, typed, &scratch) != EVENT_DIFFERS)
            text_format(&condition, ", %s", part_string(sql, name));
    }
    text_append_string(&condition, ")");
    condition.failed |= scratch.failed;
    text_deinit(&scratch);
    selection->event_condition = part_keep(sql, &condition);
    return !sql->failed || fail_no_memory(err);
}

static bool choose_events(struct fleet_selection *selection, struct error *err)
{
    selection->event_condition = selection->filters->event ? NULL : "e = e";
    return selection->event_condition ||
           (server_select(
                selection->server,
                STATEMENT(&selection->sql, fleet_event_names_sql, selection->values[DAYS]), NULL,
                ROW_READER("[s]", take_event_names, selection), err) &&
            (selection->event_condition ||
             server_fail_incomplete(selection->server, "the events' names", err)));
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
        text_format(&all, " AND arrayExists(e -> %s, event_names)", selection->event_condition);
    if (filters->fingerprint)
        text_format(&all, " AND position(fingerprint, lower(%s)) = 1",
                    part_string(sql, filters->fingerprint));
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
        part_format(&selection->sql, "'%s' on %s (%.*s)", given, host ? host : "an unknown host",
                    FINGERPRINT_HALF, recording->fingerprint);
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
                      struct selected_recording *recording, uint32_t number)
{
    const char *name = take_string(row), *unit = take_string(row);
    if (fleet_selection_find_event(selection, name, unit) < 0) {
        struct selected_event event = {.name = string_pool_intern(&selection->strings, name),
                                       .unit = string_pool_intern(&selection->strings, unit)};
        if (!event.name || !event.unit || !vector_push(&selection->events, event))
            return false;
    }
    struct text thinned = {0};
    text_format(&thinned, THINNED_DETAIL "%s", name);
    struct event_part part = {
        .recording_id = recording->id,
        .fingerprint = string_pool_intern(&selection->strings, recording->fingerprint),
        .thinned = detail_number(&selection->details, number, text_string(&thinned)),
        .event = (uint32_t)fleet_selection_find_event(selection, name, unit)};
    uint64_t *numbers[] = {&part.frequency, &part.interval, &part.rows, &part.cost.samples,
                           &part.cost.period};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = cursor_u64(&row->bytes);
    recording->samples += part.cost.samples;
    bool ok = !thinned.failed && part.fingerprint && vector_push(&selection->parts, part);
    text_deinit(&thinned);
    return ok;
}

// Only what perf recorded is ever stored without details.
static void add_details(const struct details *details, uint32_t number, recording_row *row)
{
    row->as_recorded = detail_number(details, number, "as_recorded");
    row->start_time = detail_number(details, number, "start_time");
    row->end_time = detail_number(details, number, "end_time");
    row->input_format = detail_text(details, number, "input_format");
    if (row->input_format.type == CELL_NULL)
        row->input_format = string_cell("perf.data");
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
    add_details(&selection->details, number, &recording.row);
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
        if (!take_part(selection, row, &recording, number))
            return fail_no_memory(err);
    compare_options(selection, &recording);
    return !selection->visit || selection->visit(selection->context, &recording, err);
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
    if (!fleet_read_settings(server, &selection->settings, err))
        return false;
    uint64_t since = max_u64(filters->since, selection->settings.kept_from);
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
    selection->values[SELF] = (struct sql_value){"self", "0"};
    selection->values[TOTAL] = (struct sql_value){"total", "0"};
    selection->contents.width = KEY_WORDS;
    if (!choose_events(selection, err))
        return false;

    struct sql_value table = {"recordings", fleet_recordings_table(&selection->settings)};
    const char *chosen = STATEMENT(sql, fleet_chosen_sql, table, {"days", days},
                                   {"condition", make_condition(selection, since)});
    const char *recordings = STATEMENT(sql, fleet_recordings_sql, table, {"days", days},
                                       {"event", selection->event_condition});
    bool ok = server_select(server, chosen, NULL, ROW_READER("K", take_contents, selection), err) &&
              (selection->first_parts.count ||
               server_fail_incomplete(server, "the list of recordings", err)) &&
              (!(selection->wants_details && selection->settings.has_all_tables) ||
               details_fetch(&selection->details, server, &selection->contents, err)) &&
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

struct shard_survey {
    struct tuple_table seen, *again;
};

static bool take_shard(void *context, struct reply_row *row, struct error *err)
{
    struct shard_survey *survey = context;
    struct content_key content = take_key(row);
    return tuple_number(tuple_find(&survey->seen, content.words) ? survey->again : &survey->seen,
                        content.words) ||
           fail_no_memory(err);
}

// A reply that lacks some leaves copies in the sums, which then fail their check.
static bool find_copies(struct fleet_selection *selection, struct error *err)
{
    selection->on_one_shard.width = selection->on_several.width = KEY_WORDS;
    struct shard_survey survey = {.seen.width = KEY_WORDS, .again = &selection->on_several};
    bool ok =
        !*selection->settings.cluster ||
        server_select(selection->server,
                      STATEMENT(&selection->sql, fleet_shards_of_sums_sql, selection->values[DAYS]),
                      &selection->contents, ROW_READER("k", take_shard, &survey), err);
    tuple_table_deinit(&survey.seen);
    for (uint32_t number = 1; ok && number <= tuple_count(&selection->contents); number++) {
        const uint64_t *content = tuple_at(&selection->contents, number);
        ok = tuple_find(&selection->on_several, content) ||
             tuple_number(&selection->on_one_shard, content) || fail_no_memory(err);
    }
    return ok;
}

// FINAL drops the copies within a shard. Those that a push left on another, which was added since,
// must travel to one node to be dropped.
bool fleet_selection_ask_sums(struct fleet_selection *selection, const char *pattern,
                              struct row_reader reader, struct error *err)
{
    struct statements *sql = &selection->sql;
    if (!selection->on_one_shard.width && !find_copies(selection, err))
        return false;
    selection->values[SUMS] = (struct sql_value){"sums", "cpfleet.sums FINAL"};
    if (!server_select(selection->server, statement_expand(sql, pattern, selection->values),
                       &selection->on_one_shard, reader, err))
        return false;
    selection->values[SUMS].sql =
        STATEMENT(sql, "(SELECT DISTINCT * FROM cpfleet.sums WHERE {days} AND content IN wanted)",
                  selection->values[DAYS]);
    return (selection->values[SUMS].sql || fail_no_memory(err)) &&
           server_select(selection->server, statement_expand(sql, pattern, selection->values),
                         &selection->on_several, reader, err);
}

static bool fail_on_part(struct server *server, const struct event_part *part, struct error *err)
{
    server_fail_incomplete(server, ALL_SUMS, err);
    struct error cause = *err;
    return FAIL(err, cause.kind,
                "%s; if that lasts, push the recording again, or: cpfleet forget --fingerprint %s",
                cause.message, part->fingerprint);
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
    if (!part || part->is_counted)
        return server_fail_incomplete(selection->server, ALL_SUMS, err);
    if (cursor_u64(&row->bytes) != part->rows)
        return fail_on_part(selection->server, part, err);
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
    if (!fleet_selection_ask_sums(selection, fleet_totals_sql,
                                  ROW_READER("ks8888888", take_totals, selection), err))
        return false;
    vector_each (part, &selection->parts)
        if (!part->is_counted)
            return fail_on_part(selection->server, part, err);
    return true;
}
