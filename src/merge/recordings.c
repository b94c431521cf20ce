#include "merge/recordings.h"

#include "base/containers/hash.h"
#include "merge/stored_row.h"

void merged_recordings_deinit(struct merged_recordings *recordings)
{
    vector_free(&recordings->list);
    hash_table_deinit(&recordings->by_fingerprint);
    arena_deinit(&recordings->strings);
}

static const char *text_of(struct cell cell)
{
    return cell.type == CELL_TEXT ? cell.bytes : "";
}

// Makes the first half, which is all that the rows of format 1 can give.
static bool fingerprint_rows(const struct merge_input *input, const recording_row *row,
                             char text[FINGERPRINT_SIZE], struct error *err)
{
    struct fingerprint print = {0};
    struct rows rows =
        merge_input_rows(input, err,
                         "SELECT position, tid, time, ip, samples.period FROM samples "
                         "CROSS JOIN event_info ON event_info.id = evsel_id "
                         "CROSS JOIN threads ON threads.id = thread_id WHERE samples.id > 0");
    while (rows_next(&rows))
        fingerprint_add_sample(&print, (uint32_t)rows_integer(&rows, 0),
                               (int32_t)rows_integer(&rows, 1), rows_integer(&rows, 2),
                               rows_integer(&rows, 3), rows_integer(&rows, 4));
    struct recording facts = {.hostname = text_of(row->hostname),
                              .os_release = text_of(row->os_release),
                              .arch = text_of(row->arch),
                              .command_line = text_of(row->command_line),
                              .has_wall_clock = true,
                              .wall_clock_offset = row->wall_clock_offset.integer};
    bool ok = rows_finish(&rows) && fingerprint_finish(print, &facts, text, err);
    text[FINGERPRINT_HALF] = '\0';
    return ok;
}

static uint64_t key_of(const char *fingerprint)
{
    return hash_bytes(fingerprint, strnlen(fingerprint, FINGERPRINT_HALF), 0);
}

// The id of the same recording, or 0.
static uint32_t find_same(const struct merged_recordings *recordings, const char *fingerprint)
{
    if (!*fingerprint || !recordings->list.items)
        return 0;
    struct hash_search search = {.key = key_of(fingerprint)};
    for (struct hash_slot *slot; (slot = hash_table_next(&recordings->by_fingerprint, &search));) {
        const char *known = recordings->list.items[slot->number - 1].fingerprint;
        if (has_prefix(known, fingerprint) || has_prefix(fingerprint, known))
            return (uint32_t)slot->number;
    }
    return 0;
}

static void remark_on_option(struct merged_recordings *recordings, const char *option,
                             const char *table)
{
    diagnostics_add(recordings->remarks, DIAGNOSTIC_MERGE, option, 1,
                    "Not all inputs were exported with it, so the table of %s lacks those of some "
                    "recordings. Export all with the same options.",
                    table);
}

static bool check_options(struct merged_recordings *recordings, const recording_row *own,
                          const char *path, struct error *err)
{
    const struct export_settings *given = recordings->given;
    recording_row asked = {
        .max_stack = given->max_stack ? integer_cell(given->max_stack) : own->max_stack,
        .demangled = integer_cell(given->demangle && own->demangled.integer),
        .has_inlines = integer_cell(given->inline_frames || own->has_inlines.integer),
        .has_lines = integer_cell(given->lines || own->has_lines.integer)};
    const char *option = differing_export_option(own, &asked);
    if (option)
        return FAIL(err, ERROR_INPUT,
                    "%s: was not exported with this %s, which a merge cannot make up for; give "
                    "its recording instead",
                    path, option);
    const recording_row *first = &recordings->first;
    if (!recordings->list.count ||
        (is_imported(first) && !is_imported(own) && !differing_export_option(own, first))) {
        recordings->first = *own;
        recordings->first.input_format = is_imported(own) ? string_cell("") : (struct cell){0};
        recordings->first_position = recordings->list.count;
    } else if ((option = differing_export_option(own, first))) {
        return FAIL(err, ERROR_INPUT,
                    "%s: differs from %s in the export option %s, so their stacks cannot be "
                    "added; export all with the same options",
                    path, recordings->list.items[recordings->first_position].path, option);
    }
    if (own->has_calls.integer != (first->has_calls.integer || given->calls))
        remark_on_option(recordings, "--calls", "calls");
    if (own->has_instructions.integer != (first->has_instructions.integer || given->annotate))
        remark_on_option(recordings, "--annotate", "instructions");
    if (own->as_recorded.integer != first->as_recorded.integer)
        diagnostics_add(recordings->remarks, DIAGNOSTIC_MERGE, "--as-recorded", 1,
                        MIXED_CHAINS_REMARK);
    return true;
}

static bool keep(struct merged_recordings *recordings, struct merged_recording added,
                 recording_row row, const char *path, struct error *err)
{
    added.path = arena_copy_string(&recordings->strings, path);
    added.kernel =
        arena_format(&recordings->strings, "%s %s", text_of(row.os_release), text_of(row.arch));
    recordings->has_incomplete |= !row.complete.integer;
    if (!added.path || !added.kernel || !vector_push(&recordings->list, added) ||
        (*added.fingerprint &&
         !hash_table_add_number(&recordings->by_fingerprint, key_of(added.fingerprint),
                                recordings->list.count)))
        return fail_no_memory(err);
    if (*added.fingerprint)
        row.fingerprint = string_cell(added.fingerprint);
    if (row.name.type == CELL_NULL)
        row.name = string_cell(path);
    return !recordings->rows || write_recording_row(recordings->rows, row, err);
}

static bool add_recording(struct merged_recordings *recordings, struct merge_input *input,
                          struct rows *rows)
{
    recording_row row = {0};
    read_stored_row(rows, TABLE_RECORDINGS, row.cells);
    if ((uint64_t)row.id.integer != input->recordings.count + 1)
        return merge_input_fail_damaged(rows, "it lacks some of its recordings");
    struct merged_recording added = {0};
    const char *stored = text_of(row.fingerprint), *path = input->store->path;
    memcpy(added.fingerprint, stored, strnlen(stored, FINGERPRINT_SIZE - 1));
    input->lacks_fingerprints = row.fingerprint.type == CELL_NULL;
    if (!check_options(recordings, &row, path, rows->err) ||
        (input->lacks_fingerprints && !fingerprint_rows(input, &row, added.fingerprint, rows->err)))
        return false;

    uint32_t same = find_same(recordings, added.fingerprint);
    if (!same && !keep(recordings, added, row, path, rows->err))
        return false;
    input->kept += !same;
    input->left_out += same != 0;
    uint32_t merged = same ? same : (uint32_t)recordings->list.count;
    return (vector_push(&input->recordings, merged) &&
            id_mapping_add(&input->ids[TABLE_RECORDINGS], row.id.integer,
                           same ? ID_LEFT_OUT : (int64_t)merged)) ||
           fail_no_memory(rows->err);
}

static void remark_on_duplicates(struct merged_recordings *recordings,
                                 const struct merge_input *input)
{
    const char *path = input->store->path;
    const struct merged_recording *first = &recordings->list.items[input->recordings.items[0] - 1];
    bool loses_tables =
        !input->lacks_fingerprints && strlen(first->fingerprint) == FINGERPRINT_HALF;
    if (input->recordings.count > 1)
        diagnostics_add(recordings->remarks, DIAGNOSTIC_MERGE, path, input->left_out,
                        "%zu of its %zu recordings are duplicates of earlier ones, and count once.",
                        input->left_out, input->recordings.count);
    else
        diagnostics_add(
            recordings->remarks, DIAGNOSTIC_MERGE, path, 1,
            "This is a duplicate: the same recording is already in %s. It counts once.%s",
            first->path,
            loses_tables ? " That copy came from format 1, which lacks waits and "
                           "processes; the input that is given first is kept."
                         : "");
}

// A label that is given comes last, and so takes the place of the input's own of that key.
static bool write_labels(struct merged_recordings *recordings, const struct merge_input *input,
                         struct error *err)
{
    struct rows rows = merge_input_rows(
        input, err, "SELECT recording_id, key, value FROM recording_labels ORDER BY id");
    while (rows_next(&rows)) {
        int64_t id = merge_input_refer(input, &rows, 0, TABLE_RECORDINGS);
        if (id > 0)
            rows.failed = !write_label_row(recordings->rows, id, rows_text(&rows, 1),
                                           rows_text(&rows, 2), err);
    }
    bool ok = rows_finish(&rows);
    const struct label *given = recordings->given->labels;
    size_t count = input->keeps_labels ? 0 : recordings->given->label_count;
    for (size_t at = recordings->list.count - input->kept; at < recordings->list.count; at++)
        for (size_t i = 0; ok && i < count; i++)
            ok = write_label_row(recordings->rows, (int64_t)at + 1, given[i].key, given[i].value,
                                 err);
    return ok;
}

bool merged_recordings_add(struct merged_recordings *recordings, struct merge_input *input,
                           struct error *err)
{
    struct rows rows = merge_input_rows(input, err, "SELECT * FROM recordings ORDER BY id");
    while (rows_next(&rows))
        rows.failed = !add_recording(recordings, input, &rows);
    if (!rows_finish(&rows))
        return false;
    if (!rows.count || !recordings->list.items)
        return store_fail_damaged(input->store, "it has no recording", err);
    if (input->left_out)
        remark_on_duplicates(recordings, input);
    return !recordings->rows || write_labels(recordings, input, err);
}
