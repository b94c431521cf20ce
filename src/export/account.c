#include "export/account.h"

#include "export/traced_events.h"
#include "tables/recording_rows.h"

static const char *const dso_kind_names[] = {
    [DSO_FILE] = "file",     [DSO_JIT] = "jit",       [DSO_MEMORY] = "memory",
    [DSO_KERNEL] = "kernel", [DSO_MODULE] = "module", [DSO_KERNEL_SYMBOL] = "kernel_symbol",
};

static const char *const dso_code_names[] = {
    [CODE_USER] = "user",
    [CODE_KERNEL] = "kernel",
    [CODE_JIT] = "jit",
};

static bool write_events(struct recording_rows *rows, struct catalog *catalog,
                         const struct recording *recording, struct error *err)
{
    // An event that was asked for and never fired is a result too.
    for (size_t i = 0; i < recording->event_count; i++)
        if (!recording->events[i]->is_dummy && !catalog_event(catalog, recording->events[i], err))
            return false;
    vector_each (entry, &catalog->events) {
        const struct event *event = entry->event;
        int64_t rate = (int64_t)event->sample_period;
        struct written_event described = {.name = event->name,
                                          .unit = event->unit,
                                          .position = event->index,
                                          .precise = integer_cell(event->is_precise)};
        event_part_row part = {.recording_id = integer_cell(RECORDING_ID),
                               .evsel_id = integer_cell(add_event_row(rows, described, err)),
                               .sample_freq = optional_integer_cell(event->uses_frequency, rate),
                               .sample_period = optional_integer_cell(!event->uses_frequency, rate),
                               .samples = integer_cell((int64_t)entry->samples),
                               .period = integer_cell((int64_t)entry->period),
                               .position = integer_cell(event->index),
                               .thinned = integer_cell(is_thinned_trace(entry))};
        if (!part.evsel_id.integer || !write_event_part(rows, part, err))
            return false;
    }
    return write_event_rows(rows, err);
}

static struct cell recorded_at(const struct recording *recording, struct time_bounds span)
{
    if (recording->has_wall_clock && span.first <= span.last)
        return integer_cell((int64_t)(span.first + recording->wall_clock_offset) / 1000000000);
    return nonzero_cell(recording->modified.tv_sec);
}

bool write_recording(struct catalog *catalog, const struct recording *recording,
                     const struct export_settings *settings, const struct recording_times *times,
                     struct fingerprint print, struct error *err)
{
    struct time_bounds span = bounds_of_samples(times), whole = bounds_of_recording(times);
    bool timed = span.first <= span.last;
    char fingerprint[FINGERPRINT_SIZE];
    if (!fingerprint_finish(print, recording, fingerprint, err))
        return false;
    recording_row row = {
        .hostname = string_cell(recording->hostname),
        .os_release = string_cell(recording->os_release),
        .arch = string_cell(recording->arch),
        .perf_version = string_cell(recording->perf_version),
        .command_line =
            string_cell(settings->command_line ? settings->command_line : recording->command_line),
        .export_options = string_cell(settings->options_text),
        .first_time = optional_integer_cell(timed, (int64_t)span.first),
        .last_time = optional_integer_cell(timed, (int64_t)span.last),
        .wall_clock_offset =
            optional_integer_cell(recording->has_wall_clock, recording->wall_clock_offset),
        .lost_samples = integer_cell((int64_t)recording->lost_samples),
        .complete = integer_cell(recording->complete),
        .has_lines = integer_cell(settings->lines),
        .has_inlines = integer_cell(settings->inline_frames),
        .has_calls = integer_cell(settings->calls),
        .demangled = integer_cell(settings->demangle),
        .max_stack = nonzero_cell(settings->max_stack),
        .name = string_cell(recording->name),
        .recorded_at = recorded_at(recording, span),
        .fingerprint = string_cell(fingerprint),
        .has_instructions = integer_cell(settings->annotate),
        .start_time = optional_integer_cell(whole.first <= whole.last, (int64_t)whole.first),
        .end_time = optional_integer_cell(whole.first <= whole.last, (int64_t)whole.last),
        .as_recorded = integer_cell(settings->as_recorded),
        .input_format = string_cell("perf.data"),
    };
    struct recording_rows rows = {.sink = catalog->sink};
    bool ok = write_recording_row(&rows, row, err) && write_events(&rows, catalog, recording, err);
    for (size_t i = 0; ok && i < settings->label_count; i++)
        ok = write_label_row(&rows, RECORDING_ID, settings->labels[i].key,
                             settings->labels[i].value, err);
    recording_rows_deinit(&rows);
    return ok;
}

static void report_unmapped(struct diagnostics *diagnostics, const struct symbol_search *search,
                            uint64_t frames)
{
    if (!frames)
        return;
    if (search->maps_come_last)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNNAMED, "[unmapped]", frames,
                        "No code was known at these addresses. With --tail-synthesize, perf lists "
                        "the maps of processes that ran before it only after their samples, and "
                        "not at all if they have ended. Record without that option. "
                        "In a stack, they may also come from code without frame pointers.");
    else
        diagnostics_add(
            diagnostics, DIAGNOSTIC_UNNAMED, "[unmapped]", frames,
            "No code was mapped at these addresses. In a stack, that mostly comes from code "
            "without frame pointers: record with --call-graph dwarf, or build with "
            "-fno-omit-frame-pointer. "
            "Otherwise mapping records are missing, as after a loss, --overwrite or "
            "--switch-output.");
}

static void report_unnamed(struct diagnostics *diagnostics, const struct dso *dso, uint64_t frames)
{
    if (!frames)
        return;
    if (dso->report.advice.length)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNNAMED, dso->long_name, frames, "%s",
                        text_string(&dso->report.advice));
    else
        diagnostics_add(diagnostics, DIAGNOSTIC_UNNAMED, dso->long_name, frames,
                        "No symbol covers these addresses.");
}

// From the first executable segment to the end of the last; empty if there is none.
static struct elf_segment text_of(const struct elf_file *file)
{
    struct elf_segment text = {0};
    for (size_t i = 0; file && i < file->segments.count; i++) {
        const struct elf_segment *segment = &file->segments.items[i];
        if (segment->executable && !text.executable)
            text = *segment;
        else if (segment->executable)
            text.file_size = segment->offset + segment->file_size - text.offset;
    }
    return text;
}

static bool account_for_dso(struct row_sink *sink, size_t id, const struct dso *dso,
                            const struct export_observer *observer, struct diagnostics *diagnostics,
                            struct error *err)
{
    const struct search_report *report = &dso->report;
    if (search_report_ran_out_of_memory(report))
        return fail_no_memory(err);
    if (observer->searched &&
        !observer->searched(observer->context, dso->long_name, text_string(&report->trail), err))
        return false;
    diagnostics_merge(diagnostics, &report->diagnostics);
    struct elf_segment text = text_of(dso->binary.code);
    return WRITE_ROW(sink, TABLE_DSO_INFO, err, integer_cell(id),
                     string_cell(report->source.length ? report->source.bytes : NULL),
                     integer_cell(report->verified), string_cell(dso_kind_names[dso->kind]),
                     string_cell(dso->stable_name), string_cell(dso_code_names[dso->code]),
                     optional_integer_cell(text.executable, text.offset),
                     optional_integer_cell(text.executable, text.address),
                     optional_integer_cell(text.executable, text.file_size));
}

bool account_for_names(const struct symbol_catalog *symbols, const uint64_t *frame_counts,
                       const struct export_observer *observer, struct export_outcome *outcome,
                       struct error *err)
{
    const struct catalog *catalog = symbols->catalog;
    uint64_t *unnamed = calloc(catalog->dsos.count + 1, sizeof *unnamed); // by DSO id
    if (!unnamed)
        return fail_no_memory(err);
    for (size_t id = 0; id < symbols->symbols.count; id++) {
        const struct exported_symbol *symbol = &symbols->symbols.items[id];
        if (symbol->kind == SYMBOL_TRUNCATED || symbol->kind == SYMBOL_SKIPPED)
            continue;
        outcome->frames += frame_counts[id];
        if (symbol->kind == SYMBOL_UNNAMED)
            unnamed[symbol->dso_id] += frame_counts[id];
        else
            outcome->named_frames += frame_counts[id];
    }

    bool ok = true;
    for (size_t id = 1; ok && id <= catalog->dsos.count; id++) {
        const struct dso *dso = catalog->dsos.items[id - 1];
        ok = account_for_dso(catalog->sink, id, dso, observer, &outcome->diagnostics, err);
        report_unnamed(&outcome->diagnostics, dso, unnamed[id]);
    }
    report_unmapped(&outcome->diagnostics, catalog->machines->search, unnamed[0]);
    free(unnamed);
    return ok;
}

bool write_diagnostics(struct row_sink *sink, const struct diagnostics *diagnostics,
                       struct error *err)
{
    if (diagnostics->failed)
        return fail_no_memory(err);
    struct recording_rows rows = {.sink = sink};
    vector_each (entry, &diagnostics->list) {
        diagnostic_row row = {.kind = string_cell(diagnostic_kind_name(entry->kind)),
                              .subject = string_cell(entry->subject),
                              .count = integer_cell((int64_t)min_u64(entry->count, INT64_MAX)),
                              .message = string_cell(entry->message),
                              .recording_id = integer_cell(RECORDING_ID)};
        if (!write_diagnostic_row(&rows, row, err))
            return false;
    }
    return true;
}
