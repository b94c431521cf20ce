#include "merge/events.h"

#include "base/containers/hash.h"

enum {
    EVENT_NAME = 1,
    EVENT_UNIT,
    EVENT_RANK,
};

void merged_events_deinit(struct merged_events *events)
{
    vector_free(&events->list);
    hash_table_deinit(&events->by_name);
    arena_deinit(&events->strings);
}

// The first that the source does not have yet, or 0.
static uint32_t find(const struct merged_events *events, const struct source *source,
                     const char *name, const char *unit)
{
    uint32_t found = 0;
    const char *other_unit = NULL;
    struct hash_search search = {.key = hash_string(name, 0)};
    for (struct hash_slot *slot; (slot = hash_table_next(&events->by_name, &search));) {
        const struct merged_event *known = &events->list.items[slot->number - 1];
        if (strcmp(known->name, name) != 0 || known->last_source == source->number)
            continue;
        if (strcmp(known->unit, unit) != 0)
            other_unit = known->unit;
        else if (!found || slot->number < found)
            found = (uint32_t)slot->number;
    }
    if (!found && other_unit)
        diagnostics_add(events->remarks, DIAGNOSTIC_MERGE, name, 1,
                        "Its unit is '%s' in %s, and '%s' in an earlier input. Those cannot be "
                        "added, and stay two events, which cpquery's --event takes by their ids.",
                        unit, source->store->path, other_unit);
    return found;
}

static uint32_t add(struct merged_events *events, const struct rows *row, size_t earlier_count)
{
    struct merged_event added = {
        .name = arena_copy_string(&events->strings, rows_text(row, EVENT_NAME)),
        .unit = arena_copy_string(&events->strings, rows_text(row, EVENT_UNIT)),
        .position = (int64_t)earlier_count + rows_integer(row, EVENT_RANK),
    };
    uint32_t id = (uint32_t)events->list.count + 1;
    bool ok = added.name && added.unit && vector_push(&events->list, added) &&
              hash_table_add_number(&events->by_name, hash_string(added.name, 0), id);
    return ok ? id : fail_no_memory(row->err);
}

static void note_source(struct merged_event *event, const struct source *source,
                        const struct rows *row)
{
    event->last_source = source->number;
    // Format 1 does not tell. An event is precise only if it is so in every input that does.
    int column = rows_column(row, "precise");
    if (column >= 0 && rows_optional_text(row, column) &&
        (event->precise.type == CELL_NULL || event->precise.integer))
        event->precise = integer_cell(rows_integer(row, column));
}

static bool match_events(struct merged_events *events, struct source *source, struct error *err)
{
    size_t earlier_count = events->list.count, shared = 0;
    struct rows rows =
        source_rows(source, err,
                    "SELECT id, name, unit, rank() OVER (ORDER BY position, id) - 1, event_info.* "
                    "FROM selected_events JOIN event_info USING (id) ORDER BY 1");
    while (rows_next(&rows)) {
        uint32_t id =
            find(events, source, rows_text(&rows, EVENT_NAME), rows_text(&rows, EVENT_UNIT));
        shared += id != 0;
        if (id || (id = add(events, &rows, earlier_count)))
            note_source(&events->list.items[id - 1], source, &rows);
        source_share(source, &rows, TABLE_SELECTED_EVENTS, id);
    }
    if (!shared && earlier_count && events->list.count > earlier_count)
        diagnostics_add(events->remarks, DIAGNOSTIC_MERGE, events->list.items[earlier_count].name,
                        1,
                        "This event of %s cannot be added to those of the earlier inputs, such as "
                        "%s. A report shows one event: choose it with --event.",
                        source->store->path, events->list.items[0].name);
    return rows_finish(&rows);
}

static void agree(int64_t *common, int64_t value, bool is_first)
{
    *common = is_first || *common == value ? value : 0;
}

void merged_event_add_recording(struct merged_event *event, int64_t recording_id, int64_t frequency,
                                int64_t interval)
{
    bool is_first = !event->recording_count++;
    agree(&event->recording_id, recording_id, is_first);
    agree(&event->frequency, frequency, is_first);
    agree(&event->interval, interval, is_first);
}

bool merged_events_add(struct merged_events *events, struct source *source, struct error *err)
{
    if (!match_events(events, source, err))
        return false;
    struct rows rows = source_rows(
        source, err, "SELECT recording_id, evsel_id, sample_freq, sample_period FROM event_facts");
    while (rows_next(&rows)) {
        int64_t recording_id = source_refer(source, &rows, 0, TABLE_RECORDINGS);
        int64_t id = source_refer(source, &rows, 1, TABLE_SELECTED_EVENTS);
        if (recording_id > 0 && id)
            merged_event_add_recording(&events->list.items[id - 1], recording_id,
                                       rows_integer(&rows, 2), rows_integer(&rows, 3));
    }
    return rows_finish(&rows);
}

static struct cell null_if_0(int64_t value)
{
    return optional_integer_cell(value, value);
}

bool merged_events_write(const struct merged_events *events, struct error *err)
{
    for (size_t i = 0; i < events->list.count; i++) {
        const struct merged_event *event = &events->list.items[i];
        if (!WRITE_ROW(events->sink, TABLE_SELECTED_EVENTS, err, integer_cell(i + 1),
                       string_cell(event->name)) ||
            !WRITE_ROW(events->sink, TABLE_EVENT_INFO, err, integer_cell(i + 1),
                       null_if_0(event->recording_id), string_cell(event->unit),
                       null_if_0(event->frequency), null_if_0(event->interval),
                       integer_cell(event->cost.samples), integer_cell(event->cost.period),
                       integer_cell(event->position), event->precise))
            return false;
    }
    return true;
}
