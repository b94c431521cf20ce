#include "tables/recording_rows.h"

#include "naming/event_names.h"

void recording_rows_deinit(struct recording_rows *rows)
{
    vector_free(&rows->events);
    arena_deinit(&rows->strings);
}

bool write_recording_row(struct recording_rows *rows, recording_row row, struct error *err)
{
    row.id = integer_cell(++rows->count);
    if (row.start_time.type == CELL_NULL) {
        row.start_time = row.first_time;
        row.end_time = row.last_time;
    }
    return write_cells(rows->sink, TABLE_RECORDINGS, row.cells, COUNT_OF(row.cells), err);
}

bool write_label_row(struct recording_rows *rows, int64_t recording_id, const char *key,
                     const char *value, struct error *err)
{
    struct cell id = integer_cell(++rows->last_label_id);
    return WRITE_NAMED(rows->sink, TABLE_RECORDING_LABELS, err, .id = id,
                       .recording_id = integer_cell(recording_id), .key = string_cell(key),
                       .value = string_cell(value));
}

bool write_diagnostic_row(struct recording_rows *rows, diagnostic_row row, struct error *err)
{
    row.id = integer_cell(++rows->last_diagnostic_id);
    return write_cells(rows->sink, TABLE_DIAGNOSTICS, row.cells, COUNT_OF(row.cells), err);
}

uint32_t add_event_row(struct recording_rows *rows, struct written_event event, struct error *err)
{
    event.name = arena_copy_string(&rows->strings, event.name);
    event.unit = arena_copy_string(&rows->strings, event.unit);
    bool ok = event.name && event.unit && vector_push(&rows->events, event);
    return ok ? (uint32_t)rows->events.count : fail_no_memory(err);
}

static void agree(struct cell *common, struct cell value, bool is_first)
{
    if (is_first)
        *common = value;
    else if (common->type != value.type || common->integer != value.integer)
        *common = string_cell(NULL);
}

static void add_up(struct cell *sum, struct cell value)
{
    *sum = integer_cell((int64_t)((uint64_t)sum->integer + (uint64_t)value.integer));
}

bool rate_thins_out(const char *event, const event_part_row *part)
{
    struct text name = {0};
    event_bare_name(event, &name);
    const char *bare = text_string(&name);
    bool is_traced = strcmp(bare, "context-switches") == 0 || strcmp(bare, "cs") == 0 ||
                     (strchr(bare, ':') && !has_prefix(bare, "mem:"));
    text_deinit(&name);
    uint64_t samples = part->samples.integer, interval = part->sample_period.integer;
    return is_traced && samples &&
           (part->sample_freq.integer ||
            (interval > 1 && (uint64_t)part->period.integer == samples * interval));
}

bool write_event_part(struct recording_rows *rows, event_part_row part, struct error *err)
{
    struct written_event *event = &rows->events.items[part.evsel_id.integer - 1];
    bool is_first = !event->part_count++;
    agree(&event->whole.recording_id, part.recording_id, is_first);
    agree(&event->whole.sample_freq, part.sample_freq, is_first);
    agree(&event->whole.sample_period, part.sample_period, is_first);
    add_up(&event->whole.samples, part.samples);
    add_up(&event->whole.period, part.period);
    if (part.thinned.type == CELL_NULL)
        part.thinned = integer_cell(rate_thins_out(event->name, &part));
    part.id = integer_cell(++rows->last_part_id);
    return write_cells(rows->sink, TABLE_RECORDING_EVENTS, part.cells, COUNT_OF(part.cells), err);
}

bool write_event_rows(struct recording_rows *rows, struct error *err)
{
    struct text bare = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rows->events.count; i++) {
        const struct written_event *event = &rows->events.items[i];
        const event_part_row *whole = &event->whole;
        text_clear(&bare);
        event_bare_name(event->name, &bare);
        ok = (!bare.failed || fail_no_memory(err)) &&
             WRITE_NAMED(rows->sink, TABLE_SELECTED_EVENTS, err, .id = integer_cell(i + 1),
                         .name = string_cell(event->name)) &&
             WRITE_NAMED(rows->sink, TABLE_EVENT_INFO, err, .id = integer_cell(i + 1),
                         .recording_id = whole->recording_id, .unit = string_cell(event->unit),
                         .sample_freq = whole->sample_freq, .sample_period = whole->sample_period,
                         .samples = integer_cell(whole->samples.integer),
                         .period = integer_cell(whole->period.integer),
                         .position = integer_cell(event->position), .precise = event->precise,
                         .bare_name = string_cell(text_string(&bare)));
    }
    text_deinit(&bare);
    return ok;
}

bool is_imported(const recording_row *row)
{
    return row->input_format.type == CELL_TEXT && strcmp(row->input_format.bytes, "perf.data") != 0;
}

const char *differing_export_option(const recording_row *a, const recording_row *b)
{
    // An import has the inlined functions and the lines of its file, by no option.
    bool had_a_choice = !is_imported(a) && !is_imported(b);
    if (had_a_choice && !a->has_inlines.integer != !b->has_inlines.integer)
        return "--inline";
    if (had_a_choice && !a->has_lines.integer != !b->has_lines.integer)
        return "--lines";
    if (!a->demangled.integer != !b->demangled.integer)
        return "--no-demangle";
    return a->max_stack.integer != b->max_stack.integer ? "--max-stack" : NULL;
}
