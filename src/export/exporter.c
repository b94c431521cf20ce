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
#include "export/spans/spans.h"
#include "export/switches.h"
#include "export/waits/waits.h"
#include "machine/findings.h"
#include "machine/scout.h"
#include "stacks/forerunner.h"
#include "stacks/look_ahead.h"

struct exporter {
    struct export_outcome *outcome;
    struct export_core core;
    struct forerunner *forerunner;
    bool next_is_led; // the forerunner has been started on the next batch
    struct counts counts;
    struct samples samples;
    struct switches switches;
    struct late_samples late;
    struct waits waits;
    struct spans spans;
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
    waits_init(&e->waits, &e->core, &e->counts.times, &e->late);
    spans_init(&e->spans, &e->core, &e->counts.times, &e->late);
    e->processes.core = &e->core;
    calls_init(&e->calls, &e->core);
    e->forerunner = forerunner_create(&e->core.stacks.chain, reader_recording(job->reader), err);
    return e->forerunner && samples_init(&e->samples, &e->core, err);
}

static void tear_down(struct exporter *e)
{
    forerunner_destroy(e->forerunner);
    samples_deinit(&e->samples);
    sampled_places_deinit(&e->sampled);
    calls_deinit(&e->calls);
    processes_deinit(&e->processes);
    spans_deinit(&e->spans);
    waits_deinit(&e->waits);
    vector_free(&e->late.by_ticket);
    switches_deinit(&e->switches);
    counts_deinit(&e->counts);
    core_deinit(&e->core);
}

// For the kinds that need their samples in the order of time.
static inline bool follow_sample(struct exporter *e, int64_t id,
                                 const struct resolved_sample *sample, struct error *err)
{
    return waits_add_sample(&e->waits, id, sample, err) &&
           spans_add_sample(&e->spans, id, sample, err);
}

static bool follow_sample_to_come(struct exporter *e, const struct record *record,
                                  struct error *err)
{
    struct resolved_sample sample = {.record = record};
    if (record->time && record->time != TIME_UNKNOWN)
        recording_times_cover(&e->counts.times, record->time, record->time);
    return machines_actor(&e->core.machines, record, record->mode, &sample.actor, err) &&
           catalog_actor(&e->core.catalog, sample.actor, &sample.ids, err) &&
           follow_sample(e, -(int64_t)record->ticket, &sample, err);
}

static bool settle_late_sample(struct exporter *e, int64_t id, const struct resolved_sample *sample,
                               struct error *err)
{
    struct late_sample late = {id, sample->path};
    return late_samples_add(&e->late, sample->record->ticket, late, err) &&
           late_rows_flush(&e->waits.rows.rows, err) && late_rows_flush(&e->spans.rows.rows, err);
}

// Calls, waits and spans store a sample's path in rows of their own.
static bool needs_paths(const struct export_job *job, const struct event *event)
{
    return job->settings->calls || job->span_count || event_is_traced(event);
}

static bool export_sample(struct exporter *e, const struct record *record, struct error *err)
{
    int64_t id = (int64_t)++e->outcome->samples;
    struct resolved_sample sample;
    if ((needs_paths(e->core.job, record->event) &&
         !sample_queue_give_paths(&e->samples.queue, err)) ||
        !core_resolve_sample(&e->core, record, &sample, err))
        return false;
    fingerprint_add_sample(&e->fingerprint, record->event->index, sample.actor.thread->tid,
                           record->time, record->sample.ip, record->sample.period);
    return counts_add_sample(&e->counts, &sample, err) &&
           samples_add(&e->samples, id, &sample, err) &&
           (UNLIKELY(record->ticket) ? settle_late_sample(e, id, &sample, err)
                                     : follow_sample(e, id, &sample, err)) &&
           (!e->core.job->settings->annotate || sampled_places_add(&e->sampled, &sample, err)) &&
           (!e->core.job->settings->calls || calls_add_sample(&e->calls, id, &sample, err));
}

static bool export_switch(struct exporter *e, const struct record *record, struct error *err)
{
    struct actor_ids own;
    return switches_add(&e->switches, record, &own, err) &&
           waits_add_switch(&e->waits, record, own, err);
}

// Tells the waits and the spans of a loss, or of a thread's birth, exec or exit.
static bool follow_side_band(struct exporter *e, const struct record *record, struct error *err)
{
    if (record->time != TIME_UNKNOWN)
        e->counts.times.last_record = max_u64(e->counts.times.last_record, record->time);
    if (record->type == RECORD_LOST) {
        e->waits.losses++;
        return spans_add_loss(&e->spans, record, err);
    }
    bool execs = record->type == RECORD_COMM && record->comm.exec;
    if (!execs && record->type != RECORD_EXIT &&
        (record->type != RECORD_FORK || record->task.synthesized))
        return true;
    struct actor actor = {.machine =
                              machines_of_record(&e->core.machines, record, record->mode, err)};
    if (!actor.machine)
        return false;
    actor.thread =
        thread_find(&actor.machine->threads, execs ? record->comm.tid : record->task.tid);
    if (!actor.thread)
        return true;
    spans_add_task_change(&e->spans, record, actor);
    return waits_add_task_change(&e->waits, record, actor, err);
}

static bool export_record(struct exporter *e, const struct record *record, struct error *err)
{
    if (UNLIKELY(record->type == RECORD_SAMPLE_TO_COME))
        return follow_sample_to_come(e, record, err);
    fingerprint_add_record(&e->fingerprint, record);
    switch (record->type) {
    case RECORD_SAMPLE:
        return export_sample(e, record, err);
    case RECORD_SWITCH:
        return export_switch(e, record, err);
    case RECORD_CGROUP:
        return field_decoder_name_cgroup(e->samples.decoder, &record->cgroup, err);
    default:
        if (record->type == RECORD_LOST)
            unwinder_forget_probes(e->core.frames.unwinder);
        return machines_apply(&e->core.machines, record, err) && follow_side_band(e, record, err) &&
               processes_add(&e->processes, record, err);
    }
}

static bool finish_rows(struct exporter *e, struct error *err)
{
    return samples_finish(&e->samples, err) && switches_finish(&e->switches, err) &&
           waits_finish(&e->waits, err) && spans_finish(&e->spans, err) &&
           calls_finish(&e->calls, err) && processes_finish(&e->processes, err);
}

// Gets the ready chains of the batch at hand, and sets the forerunner to the next.
static void run_ahead(struct exporter *e)
{
    forerunner_take(e->forerunner, &e->core.stacks.ready);
    struct record_batch next = reader_peek(e->core.job->reader);
    e->next_is_led = next.count && forerunner_start(e->forerunner, next.records, next.count);
    // The forerunner's task is the longer, so it goes first, and this thread may take the other.
    reader_read_ahead(e->core.job->reader);
}

static bool export_batch(struct exporter *e, const struct record_batch *batch, struct error *err)
{
    const struct record *records = batch->records;
    // The forerunner scouts for itself, and the files that it loads are shared.
    bool is_led = e->next_is_led || forerunner_start(e->forerunner, records, batch->count);
    if (!is_led && !scout_records(&e->core.machines, records, batch->count, err))
        return false;
    size_t i = 0;
    // The records before the first sample tell which kernel it is, whose symbols take long to read.
    for (; !e->outcome->samples && i < batch->count && records[i].type != RECORD_SAMPLE; i++)
        if (!export_record(e, &records[i], err))
            return false;
    if (!e->outcome->samples && i < batch->count && !records[i].event->exclude_kernel)
        kernel_prefetch(e->core.machines.host->kernel);
    if (is_led)
        run_ahead(e);
    else
        ready_chains_clear(&e->core.stacks.ready);
    for (; i < batch->count; i++) {
        look_ahead(&e->core.stacks, &records[i], batch->count - i);
        if (!export_record(e, &records[i], err))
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
    forerunner_destroy(e->forerunner);
    e->forerunner = NULL;
    core_end_samples(core);
    e->outcome->call_paths = core->counted.tree.nodes.count - (ROOT_PATH + 1);
    diagnostics_merge(core->diagnostics, reader_diagnostics(job->reader));
    counts_report(&e->counts);
    report_thinned_events(&core->catalog, core->diagnostics);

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
                           &e->counts.times, e->fingerprint, err) &&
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
