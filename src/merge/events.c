#include "merge/events.h"

#include "base/containers/hash.h"
#include "merge/stored_row.h"

enum {
    EVENT_NAME = 1,
    EVENT_UNIT,
    EVENT_RANK,
};

void merged_events_deinit(struct merged_events *events)
{
    vector_free(&events->last_inputs);
    hash_table_deinit(&events->by_name);
}

// The first that the input does not have yet, or 0.
static uint32_t find(const struct merged_events *events, const struct merge_input *input,
                     const char *name, const char *unit)
{
    uint32_t found = 0;
    const char *other_unit = NULL;
    struct hash_search search = {.key = hash_string(name, 0)};
    for (struct hash_slot *slot; (slot = hash_table_next(&events->by_name, &search));) {
        const struct written_event *known = &events->rows->events.items[slot->number - 1];
        if (strcmp(known->name, name) != 0 ||
            events->last_inputs.items[slot->number - 1] == input->number)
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
                        unit, input->store->path, other_unit);
    return found;
}

static uint32_t add(struct merged_events *events, const struct rows *row, size_t earlier_count)
{
    struct written_event added = {
        .name = rows_text(row, EVENT_NAME),
        .unit = rows_text(row, EVENT_UNIT),
        .position = (int64_t)earlier_count + rows_integer(row, EVENT_RANK),
    };
    uint32_t id = add_event_row(events->rows, added, row->err);
    bool ok = !id || (vector_push(&events->last_inputs, 0) &&
                      hash_table_add_number(&events->by_name, hash_string(added.name, 0), id));
    return ok ? id : fail_no_memory(row->err);
}

static void note_input(struct merged_events *events, uint32_t id, const struct merge_input *input,
                       const struct rows *row)
{
    struct written_event *event = &events->rows->events.items[id - 1];
    events->last_inputs.items[id - 1] = input->number;
    // Format 1 does not tell. An event is precise only if it is so in every input that does.
    int column = rows_column(row, "precise");
    if (column >= 0 && rows_optional_text(row, column) &&
        (event->precise.type == CELL_NULL || event->precise.integer))
        event->precise = integer_cell(rows_integer(row, column));
}

static bool match_events(struct merged_events *events, struct merge_input *input, struct error *err)
{
    size_t earlier_count = events->rows->events.count, shared = 0;
    struct rows rows =
        rows_format(input->store, err,
                    "SELECT id, name, unit, rank() OVER (ORDER BY position, id) - 1, event_info.* "
                    "FROM selected_events JOIN event_info USING (id) ORDER BY 1");
    while (rows_next(&rows)) {
        uint32_t id =
            find(events, input, rows_text(&rows, EVENT_NAME), rows_text(&rows, EVENT_UNIT));
        shared += id != 0;
        if (id || (id = add(events, &rows, earlier_count)))
            note_input(events, id, input, &rows);
        merge_input_share(input, &rows, TABLE_SELECTED_EVENTS, id);
    }
    if (!shared && earlier_count && events->rows->events.count > earlier_count)
        diagnostics_add(events->remarks, DIAGNOSTIC_MERGE,
                        events->rows->events.items[earlier_count].name, 1,
                        "This event of %s cannot be added to those of the earlier inputs, such as "
                        "%s. A report shows one event: choose it with --event.",
                        input->store->path, events->rows->events.items[0].name);
    return rows_finish(&rows);
}

bool merged_events_add(struct merged_events *events, struct merge_input *input, struct error *err)
{
    if (!match_events(events, input, err))
        return false;
    struct rows rows = rows_format(input->store, err, "SELECT * FROM recording_events ORDER BY id");
    while (rows_next(&rows)) {
        event_part_row part = {0};
        read_stored_row(&rows, TABLE_RECORDING_EVENTS, part.cells);
        int64_t recording_id =
            id_mapping_find(&input->ids[TABLE_RECORDINGS], part.recording_id.integer);
        int64_t id = id_mapping_find(&input->ids[TABLE_SELECTED_EVENTS], part.evsel_id.integer);
        part.recording_id = integer_cell(recording_id);
        part.evsel_id = integer_cell(id);
        if (recording_id == ID_UNKNOWN || id <= 0)
            merge_input_fail_damaged(&rows, "a row refers to one that is missing");
        else if (recording_id > 0)
            rows.failed = !write_event_part(events->rows, part, err);
    }
    return rows_finish(&rows);
}
