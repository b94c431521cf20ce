#include "import/importer.h"

#include "base/containers/hash.h"
#include "export/account.h"

bool importer_init(struct importer *importer, struct row_sink *sink)
{
    importer->names = (struct import_names){.profile = &importer->profile,
                                            .demangles = importer->settings->demangle,
                                            .err = importer->err};
    names_init(&importer->names);
    importer->samples =
        (struct row_batch){.sink = sink, .workers = importer->workers, .table = TABLE_SAMPLES};
    return profile_writer_init(&importer->profile, sink, importer->err);
}

void importer_deinit(struct importer *importer)
{
    row_batch_deinit(&importer->samples);
    profile_writer_deinit(&importer->profile);
    names_deinit(&importer->names);
    threads_deinit(&importer->threads);
    vector_free(&importer->events);
    vector_free(&importer->stack);
}

static void add_to_print(struct importer *importer, uint64_t word)
{
    importer->print.of_rest = fingerprint_mix(importer->print.of_rest, word);
}

uint32_t importer_event(struct importer *importer, const char *name, const char *unit,
                        event_part_row part)
{
    if (importer->events.count == MOST_EVENTS)
        return source_fail(importer->source, importer->err, "more than the limit of %d events",
                           MOST_EVENTS);
    struct written_event event = {.name = name, .unit = unit, .position = part.position.integer};
    uint32_t id = add_event_row(&importer->profile.rows, event, importer->err);
    part.recording_id = integer_cell(HOST_ID);
    part.evsel_id = integer_cell(id);
    part.samples = part.period = integer_cell(0);
    part.thinned = integer_cell(part.thinned.integer);
    add_to_print(importer, hash_string(name, 0));
    return !id || vector_push(&importer->events, part) ? id : fail_no_memory(importer->err);
}

bool importer_fail_too_deep(const struct importer *importer)
{
    return source_fail(importer->source, importer->err,
                       "a stack has more than the limit of %d frames", MOST_FRAMES);
}

void importer_reverse_stack(struct importer *importer)
{
    uint32_t *frames = importer->stack.items;
    for (size_t low = 0, high = importer->stack.count; low + 1 < high; low++, high--) {
        uint32_t frame = frames[low];
        frames[low] = frames[high - 1];
        frames[high - 1] = frame;
    }
}

bool importer_take_stack(struct importer *importer, bool is_cut, struct imported_sample *sample)
{
    uint32_t most = importer->settings->max_stack;
    sample->path = sample->leaf = 0;
    if (!importer->stack.count)
        return true;
    if (most && importer->stack.count > most) {
        importer->stack.count = most;
        importer->cut_by_option++;
        is_cut = true;
    }
    if (is_cut && !importer_push(importer, names_truncated(&importer->names)))
        return false;
    sample->leaf = importer->stack.items[0];
    importer_reverse_stack(importer);
    sample->path = call_tree_add(&importer->profile.counted.tree, importer->stack.items,
                                 importer->stack.count, importer->err);
    importer->stack.count = 0;
    return sample->path;
}

static void note_time(recording_row *row, int64_t time)
{
    if (row->first_time.type == CELL_NULL || time < row->first_time.integer)
        row->first_time = integer_cell(time);
    if (row->last_time.type == CELL_NULL || time > row->last_time.integer)
        row->last_time = integer_cell(time);
}

bool importer_sample(struct importer *importer, const struct imported_sample *sample)
{
    struct profile_writer *profile = &importer->profile;
    event_part_row *event = &importer->events.items[sample->event_id - 1];
    event->samples.integer++;
    if (__builtin_add_overflow(event->period.integer, sample->period, &event->period.integer))
        return source_fail(importer->source, importer->err,
                           "the weights add up to more than the limit of 2^63 - 1");
    if (sample->time >= 0)
        note_time(&importer->row, sample->time);
    int32_t tid =
        sample->ids.thread ? importer->threads.threads.items[sample->ids.thread - 1].tid : -1;
    fingerprint_add_sample(&importer->print, sample->event_id, tid, sample->time, sample->ip,
                           sample->period);

    uint32_t symbol_id = profile->frames.items[sample->leaf].symbol_id;
    add_to_print(importer, fingerprint_mix(pack_u32(sample->path, symbol_id), sample->period));
    uint32_t dso_id = profile->names.symbols.items[symbol_id].dso_id;
    int64_t id = (int64_t)++importer->outcome->samples;
    return profile_count(profile, sample->event_id, sample->path, symbol_id,
                         (struct cost){1, sample->period}, importer->err) &&
           ADD_ROW(&importer->samples, importer->err, id, sample->event_id, HOST_ID,
                   sample->ids.thread, sample->ids.comm, dso_id, symbol_id, sample->offset,
                   sample->ip, sample->time, sample->cpu, 0, 0, 0, 0, sample->period, 0, 0,
                   DATA_SOURCE_NONE, 0, 0, sample->path, 0, 0, 0);
}

bool importer_field(struct importer *importer, struct cursor name, struct cell value)
{
    int64_t id = ++importer->last_field_id;
    add_to_print(importer,
                 value.length ? hash_bytes(value.bytes, value.length, 0) : (uint64_t)value.integer);
    return WRITE_ROW(importer->samples.sink, TABLE_SAMPLE_FIELDS, importer->err, integer_cell(id),
                     integer_cell((int64_t)importer->outcome->samples), text_cell(name), value);
}

// Of what was read, so that spacing and compression leave it the same.
static bool finish_print(struct importer *importer, char text[FINGERPRINT_SIZE])
{
    const struct profile_writer *profile = &importer->profile;
    const recording_row *row = &importer->row;
    vector_each (dso, &profile->names.dsos)
        add_to_print(importer, dso->long_name ? hash_string(dso->long_name, 0) : 0);
    vector_each (symbol, &profile->names.symbols)
        add_to_print(importer, hash_string(symbol->name, symbol->dso_id));
    vector_each (comm, &importer->threads.comms)
        add_to_print(importer, hash_string(comm->name, 0));
    vector_each (frame, &profile->frames)
        add_to_print(importer, pack_u32(frame->symbol_id, frame->line));
    vector_each (node, &profile->counted.tree.nodes)
        add_to_print(importer, pack_u32(node->parent, node->frame));
    struct recording facts = {.hostname = row->hostname.bytes,
                              .os_release = row->os_release.bytes,
                              .arch = row->arch.bytes,
                              .command_line = row->command_line.bytes};
    return fingerprint_finish(importer->print, &facts, text, importer->err);
}

static bool write_recording_rows(struct importer *importer)
{
    const struct export_settings *settings = importer->settings;
    const struct other_file *file = &importer->source->file;
    char fingerprint[FINGERPRINT_SIZE];
    if (!finish_print(importer, fingerprint))
        return false;
    recording_row row = importer->row;
    row.export_options = string_cell(settings->options_text);
    row.lost_samples = integer_cell(row.lost_samples.integer);
    row.complete = integer_cell(!importer->source->is_cut);
    row.has_lines = integer_cell(importer->names.has_lines);
    row.has_inlines = integer_cell(importer->names.has_inlines);
    row.has_calls = row.has_instructions = integer_cell(false);
    row.demangled = integer_cell(settings->demangle);
    row.max_stack = nonzero_cell(settings->max_stack);
    row.name = string_cell(file->input.name);
    row.fingerprint = string_cell(fingerprint);
    row.as_recorded = integer_cell(true);
    if (row.wall_clock_offset.type != CELL_NULL && row.first_time.type != CELL_NULL)
        row.recorded_at = integer_cell(
            (int64_t)((uint64_t)row.first_time.integer + row.wall_clock_offset.integer) /
            1000000000);
    if (row.recorded_at.type == CELL_NULL)
        row.recorded_at = nonzero_cell(file->modified);

    struct recording_rows *rows = &importer->profile.rows;
    bool ok = profile_recording(&importer->profile, row, importer->err);
    for (size_t i = 0; ok && i < settings->label_count; i++)
        ok = write_label_row(rows, HOST_ID, settings->labels[i].key, settings->labels[i].value,
                             importer->err);
    vector_each (event, &importer->events)
        ok = ok && write_event_part(rows, *event, importer->err);
    return ok;
}

bool importer_finish(struct importer *importer)
{
    struct row_sink *sink = importer->samples.sink;
    struct export_outcome *outcome = importer->outcome;
    if (importer->cut_by_option)
        diagnostics_add(&outcome->diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "--max-stack",
                        importer->cut_by_option, "They were deeper than the option allows.");
    call_tree_seal(&importer->profile.counted.tree);
    if (!row_batch_finish(&importer->samples, importer->err) || !write_recording_rows(importer) ||
        !threads_write(&importer->threads, sink, importer->err) ||
        !profile_writer_finish(&importer->profile, importer->workers, outcome, importer->err))
        return false;
    if (outcome->frames > outcome->named_frames)
        diagnostics_add(
            &outcome->diagnostics, DIAGNOSTIC_UNNAMED, importer->source->file.input.name,
            outcome->frames - outcome->named_frames,
            "The profile has no names for them, and an import seeks none. Have the tool "
            "that wrote it find the symbols.");
    return write_diagnostics(sink, &outcome->diagnostics, importer->err);
}
