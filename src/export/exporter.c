// Hands each record to the kinds of row that want it. A kind is a file of its own, with a member
// in `struct exporter` and a call in each of set_up, export_record or export_sample, finish_rows
// and tear_down.
#include "export/exporter.h"

#include "export/account.h"
#include "export/calls.h"
#include "export/instructions.h"
#include "export/processes.h"
#include "export/samples.h"
#include "export/source_files.h"
#include "export/switches.h"
#include "export/waits.h"
#include "machine/findings.h"
#include "machine/scout.h"
#include "stacks/look_ahead.h"

struct exporter {
    struct export_outcome *outcome;
    struct export_core core;
    struct counts counts;
    struct samples samples;
    struct switches switches;
    struct waits waits;
    struct processes processes;
    struct calls calls;
    struct sampled_places sampled;
    struct fingerprint fingerprint;
};

static bool set_up(struct exporter *e, const struct export_job *job, struct error *err)
{
    if (!core_init(&e->core, job, &e->outcome->diagnostics, err))
        return false;
    counts_init(&e->counts, &e->core);
    switches_init(&e->switches, &e->core);
    waits_init(&e->waits, &e->core);
    e->processes.core = &e->core;
    calls_init(&e->calls, &e->core);
    return samples_init(&e->samples, &e->core, err);
}

static void tear_down(struct exporter *e)
{
    samples_deinit(&e->samples);
    sampled_places_deinit(&e->sampled);
    calls_deinit(&e->calls);
    processes_deinit(&e->processes);
    waits_deinit(&e->waits);
    switches_deinit(&e->switches);
    counts_deinit(&e->counts);
    core_deinit(&e->core);
}

static bool export_sample(struct exporter *e, const struct record *record, struct error *err)
{
    if (UNLIKELY(!e->outcome->samples) && !record->event->exclude_kernel)
        kernel_prefetch(e->core.machines.host->kernel);
    int64_t id = (int64_t)++e->outcome->samples;
    struct resolved_sample sample;
    if (!core_resolve_sample(&e->core, record, &sample, err))
        return false;
    fingerprint_add_sample(&e->fingerprint, record->event->index, sample.actor.thread->tid,
                           record->time, record->sample.ip, record->sample.period);
    return counts_add_sample(&e->counts, &sample, err) &&
           samples_add(&e->samples, id, &sample, err) &&
           waits_add_sample(&e->waits, id, &sample, err) &&
           (!e->core.job->settings->annotate || sampled_places_add(&e->sampled, &sample, err)) &&
           (!e->core.job->settings->calls || calls_add_sample(&e->calls, id, &sample, err));
}

static bool export_switch(struct exporter *e, const struct record *record, struct error *err)
{
    struct actor_ids own;
    return switches_add(&e->switches, record, &own, err) &&
           waits_add_switch(&e->waits, record, own, err);
}

static bool export_record(struct exporter *e, const struct record *record, struct error *err)
{
    fingerprint_add_record(&e->fingerprint, record);
    switch (record->type) {
    case RECORD_SAMPLE:
        return export_sample(e, record, err);
    case RECORD_SWITCH:
        return export_switch(e, record, err);
    case RECORD_CGROUP:
        return field_decoder_name_cgroup(e->samples.decoder, &record->cgroup, err);
    default:
        return machines_apply(&e->core.machines, record, err) &&
               waits_add_side_band(&e->waits, record, err) &&
               processes_add(&e->processes, record, err);
    }
}

static bool finish_rows(struct exporter *e, struct error *err)
{
    return counts_flush(&e->counts, err) && samples_finish(&e->samples, err) &&
           switches_finish(&e->switches, err) &&
           waits_finish(&e->waits, time_range_span(&e->counts.times).last, err) &&
           calls_finish(&e->calls, err) && processes_finish(&e->processes, err);
}

static bool export_batch(struct exporter *e, const struct record_batch *batch, struct error *err)
{
    if (!scout_records(&e->core.machines, batch->records, batch->count, err))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        look_ahead(&e->core.stacks, &batch->records[i], batch->count - i);
        if (!export_record(e, &batch->records[i], err))
            return false;
    }
    return true;
}

static bool export_records(struct exporter *e, struct error *err)
{
    const struct export_job *job = e->core.job;
    const struct export_observer *observer = &job->observer;
    struct record_batch batch;
    do {
        if (!reader_next(job->reader, &batch, err) || !export_batch(e, &batch, err))
            return false;
        if (observer->progressed &&
            !observer->progressed(observer->context, &batch, e->outcome->samples, err))
            return false;
    } while (batch.count);
    return true;
}

static bool write_closing_tables(struct exporter *e, struct error *err)
{
    struct export_core *core = &e->core;
    const struct export_job *job = core->job;
    core_end_samples(core);
    e->outcome->call_paths = core->counted.tree.nodes.count - (ROOT_PATH + 1);
    diagnostics_merge(core->diagnostics, reader_diagnostics(job->reader));
    counts_report(&e->counts);

    uint64_t *frame_counts = calloc(core->symbols.symbols.count, sizeof *frame_counts);
    if (!frame_counts)
        return fail_no_memory(err);
    bool ok = machines_report_findings(&core->machines, err) &&
              counts_write_tree(&e->counts, frame_counts, err) &&
              (!job->settings->annotate || write_instructions(core, &e->sampled, err)) &&
              write_source_files(core, err) &&
              account_for_names(&core->symbols, frame_counts, &job->observer, e->outcome, err);
    free(frame_counts);
    return ok &&
           write_recording(&core->catalog, reader_recording(job->reader), job->settings,
                           time_range_span(&e->counts.times), e->fingerprint, err) &&
           write_diagnostics(job->sink, core->diagnostics, err);
}

bool export_recording(const struct export_job *job, struct export_outcome *outcome,
                      struct error *err)
{
    struct exporter exporter = {.outcome = outcome};
    bool ok = set_up(&exporter, job, err) && export_records(&exporter, err) &&
              finish_rows(&exporter, err) && write_closing_tables(&exporter, err);
    // Also after a failure, of which it may be the cause.
    ok = search_check_files(job->search, err) && ok;
    tear_down(&exporter);
    return ok;
}
