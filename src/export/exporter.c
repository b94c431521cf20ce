#include "export/exporter.h"

#include "calltree/tree_tables.h"
#include "export/account.h"
#include "export/calls.h"
#include "export/sample_details.h"
#include "export/switches.h"
#include "machine/scout.h"
#include "stacks/look_ahead.h"

enum {
    SAMPLE_COLUMNS = 25,
};

struct exporter {
    const struct export_job *job;
    struct export_outcome *outcome;
    struct machines machines;
    struct catalog catalog;
    struct symbol_catalog symbols;
    struct frames frames;
    struct stacks stacks;
    struct sample_details details;
    struct switches switches;
    struct calls calls;
    struct row_batch samples;
    struct time_span span;
};

static struct row_batch batch_for(const struct export_job *job, enum table table, size_t columns)
{
    return (struct row_batch){
        .sink = job->sink, .workers = job->workers, .table = table, .column_count = columns};
}

static bool set_up(struct exporter *e, struct error *err)
{
    const struct export_job *job = e->job;
    const struct recording *recording = reader_recording(job->reader);
    struct diagnostics *diagnostics = &e->outcome->diagnostics;
    e->span.first = UINT64_MAX;
    e->samples = batch_for(job, TABLE_SAMPLES, SAMPLE_COLUMNS);
    e->catalog = (struct catalog){.sink = job->sink, .machines = &e->machines};
    e->frames = (struct frames){.settings = job->settings,
                                .machines = &e->machines,
                                .symbols = &e->symbols,
                                .diagnostics = diagnostics};
    e->details = (struct sample_details){
        .frames = &e->frames, .branches = batch_for(job, TABLE_BRANCH_ENTRIES, BRANCH_COLUMNS)};
    e->switches = (struct switches){.catalog = &e->catalog,
                                    .rows = batch_for(job, TABLE_CONTEXT_SWITCHES, SWITCH_COLUMNS)};
    e->calls = (struct calls){.tree = &e->stacks.counted.tree,
                              .rows = batch_for(job, TABLE_CALLS, CALL_COLUMNS)};

    if (!machines_init(&e->machines, job->search, job->workers, diagnostics, err))
        return false;
    for (size_t i = 0; i < recording->event_count; i++)
        e->machines.marks_exec |= recording->events[i]->comm_exec;
    e->frames.unwinder =
        unwinder_create(architecture_from_name(recording->arch), e->machines.dsos, err);
    e->details.decoder =
        e->frames.unwinder ? field_decoder_create(job->reader, diagnostics, err) : NULL;
    return e->details.decoder &&
           symbol_catalog_init(&e->symbols, &e->catalog, job->settings->demangle, err) &&
           frames_init(&e->frames, err) && stacks_init(&e->stacks, &e->frames, err);
}

static void tear_down(struct exporter *e)
{
    row_batch_deinit(&e->samples);
    row_batch_deinit(&e->switches.rows);
    row_batch_deinit(&e->details.branches);
    calls_deinit(&e->calls);
    field_decoder_destroy(e->details.decoder);
    stacks_deinit(&e->stacks);
    frames_deinit(&e->frames);
    unwinder_destroy(e->frames.unwinder);
    symbol_catalog_deinit(&e->symbols);
    catalog_deinit(&e->catalog);
    machines_deinit(&e->machines);
}

static void count_sample(struct exporter *e, const struct record *record, uint32_t event_id)
{
    struct catalog_event *totals = &e->catalog.events.items[event_id - 1];
    totals->samples++;
    totals->period += record->sample.period;
    if (LIKELY(record->time != TIME_UNKNOWN)) {
        e->span.first = min_u64(e->span.first, record->time);
        e->span.last = max_u64(e->span.last, record->time);
    }
}

static bool estimate_calls(struct exporter *e, const struct record *record,
                           struct call_sample sample, struct error *err)
{
    const struct event *event = record->event;
    bool is_clock = event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
    sample.time = record->time == TIME_UNKNOWN ? 0 : record->time;
    sample.duration = is_clock ? record->sample.period : 0;
    return !sample.path || calls_add_sample(&e->calls, &sample, err);
}

static bool export_sample(struct exporter *e, const struct record *record, struct error *err)
{
    static const struct sample_extras no_extras = {.data_source = DATA_SOURCE_NONE};
    const struct sample *sample = &record->sample;
    struct actor actor;
    uint32_t comm_id, path;
    uint32_t event_id = catalog_event(&e->catalog, record->event, err);
    if (!event_id || !machines_actor(&e->machines, record, record->mode, &actor, err) ||
        !catalog_actor(&e->catalog, actor, &comm_id, err))
        return false;
    const struct place *cached = frames_resolve(
        &e->frames, actor, (struct code_address){sample->ip, record->mode, false}, err);
    if (!cached)
        return false;

    int64_t id = (int64_t)++e->outcome->samples;
    struct place own = *cached, target = {0};
    if (!stacks_add_sample(&e->stacks, record, actor, event_id, &own, &path, err) ||
        (sample->extras && !sample_details_write(&e->details, record, actor, id, &target, err)))
        return false;
    count_sample(e, record, event_id);

    uint32_t thread_id = actor.thread->export_id;
    if (e->job->settings->calls &&
        !estimate_calls(e, record, (struct call_sample){id, thread_id, comm_id, path, 0, 0}, err))
        return false;
    const struct sample_extras *extras = sample->extras ? sample->extras : &no_extras;
    return ADD_ROW(&e->samples, err, id, event_id, actor.machine->export_id, thread_id, comm_id,
                   own.dso_id, own.symbol_id, own.symbol_offset, sample->ip, record->time,
                   record->cpu, target.dso_id, target.symbol_id, target.symbol_offset,
                   extras->address, sample->period, extras->weight, extras->transaction,
                   extras->data_source, 0, 0, path, 0, 0, 0);
}

static bool export_record(struct exporter *e, const struct record *record, struct error *err)
{
    switch (record->type) {
    case RECORD_SAMPLE:
        if (UNLIKELY(!e->outcome->samples) && !record->event->exclude_kernel)
            kernel_prefetch(e->machines.host->kernel);
        return export_sample(e, record, err);
    case RECORD_SWITCH:
        return switches_add(&e->switches, record, err);
    case RECORD_CGROUP:
        return field_decoder_name_cgroup(e->details.decoder, &record->cgroup, err);
    default:
        return machines_apply(&e->machines, record, err);
    }
}

static bool export_batch(struct exporter *e, const struct record_batch *batch, struct error *err)
{
    if (!scout_records(&e->machines, batch->records, batch->count, err))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        look_ahead(&e->stacks, &batch->records[i], batch->count - i);
        if (!export_record(e, &batch->records[i], err))
            return false;
    }
    return true;
}

static bool export_records(struct exporter *e, struct error *err)
{
    const struct export_observer *observer = &e->job->observer;
    struct record_batch batch;
    do {
        if (!reader_next(e->job->reader, &batch, err) || !export_batch(e, &batch, err))
            return false;
        if (observer->progressed &&
            !observer->progressed(observer->context, &batch, e->outcome->samples, err))
            return false;
    } while (batch.count);
    return row_batch_finish(&e->samples, err) && row_batch_finish(&e->switches.rows, err) &&
           row_batch_finish(&e->details.branches, err) && calls_finish(&e->calls, err);
}

static bool write_tree(struct exporter *e, uint64_t *frame_counts, struct error *err)
{
    size_t count = e->symbols.symbols.count;
    uint64_t *name_hashes = calloc(count, sizeof *name_hashes);
    if (!name_hashes)
        return fail_no_memory(err);
    for (size_t id = 0; id < count; id++)
        name_hashes[id] = e->symbols.symbols.items[id].name_hash;
    struct tree_legend legend = {e->frames.all.items, count, name_hashes};
    bool ok = write_tree_tables(e->job->sink, &e->stacks.counted, &legend, e->job->workers,
                                frame_counts, err);
    free(name_hashes);
    return ok;
}

static bool write_closing_tables(struct exporter *e, struct error *err)
{
    const struct export_job *job = e->job;
    struct export_outcome *outcome = e->outcome;
    outcome->call_paths = e->stacks.counted.tree.nodes.count - (ROOT_PATH + 1);
    diagnostics_merge(&outcome->diagnostics, reader_diagnostics(job->reader));
    stacks_report(&e->stacks, &outcome->diagnostics);

    uint64_t *frame_counts = calloc(e->symbols.symbols.count, sizeof *frame_counts);
    if (!frame_counts)
        return fail_no_memory(err);
    bool ok = machines_finish(&e->machines, err) && write_tree(e, frame_counts, err);
    // These frames have no symbol, but their cause and remedy are told with the cut stacks.
    frame_counts[0] -= e->stacks.cut_samples[CUT_AT_UNKNOWN_CALLER];
    ok = ok && account_for_names(&e->symbols, frame_counts, &job->observer, outcome, err);
    free(frame_counts);
    return ok &&
           write_recording(&e->catalog, reader_recording(job->reader), job->settings, e->span,
                           err) &&
           write_diagnostics(job->sink, &outcome->diagnostics, err);
}

bool export_recording(const struct export_job *job, struct export_outcome *outcome,
                      struct error *err)
{
    struct exporter exporter = {.job = job, .outcome = outcome};
    bool ok = set_up(&exporter, err) && export_records(&exporter, err) &&
              write_closing_tables(&exporter, err);
    tear_down(&exporter);
    return ok;
}
