// What every kind of row draws on: the machines' state, the ids, and the way from a sample to its
// frames. It counts nothing, and writes only the catalog's rows.
#pragma once

#include "export/exporter.h"
#include "stacks/stacks.h"

struct export_core {
    const struct export_job *job;
    struct diagnostics *diagnostics;
    struct machines machines;
    struct catalog catalog;
    struct symbol_catalog symbols;
    struct frames frames;
    struct counted_tree counted;
    struct stacks stacks;
};

// It must not move afterwards. Deinit it after a failure too.
bool core_init(struct export_core *core, const struct export_job *job,
               struct diagnostics *diagnostics, struct error *err);
void core_deinit(struct export_core *core);

// Frees what only core_resolve_sample needs, so that the closing tables can have the memory.
void core_end_samples(struct export_core *core);

static inline struct row_batch core_batch(const struct export_core *core, enum table table)
{
    return (struct row_batch){
        .sink = core->job->sink, .workers = core->job->workers, .table = table};
}

// A sample with all that it refers to found and numbered.
struct resolved_sample {
    const struct record *record;
    uint32_t event_id;
    struct actor actor;
    struct actor_ids ids;
    struct place own; // of its ip
    struct stack stack;
    struct frame_list new_frames;
    uint32_t path; // once it is queued, and only after sample_queue_give_paths
};

static inline bool core_resolve_sample(struct export_core *core, const struct record *record,
                                       struct resolved_sample *sample, struct error *err)
{
    sample->record = record;
    sample->path = 0;
    sample->event_id = catalog_event(&core->catalog, record->event, err);
    if (!sample->event_id ||
        !machines_actor(&core->machines, record, record->mode, &sample->actor, err) ||
        !catalog_actor(&core->catalog, sample->actor, &sample->ids, err))
        return false;
    struct code_address ip = {.address = record->sample.ip, .mode = record->mode};
    const struct place *own = frames_resolve(&core->frames, sample->actor, ip, err);
    if (!own)
        return false;
    sample->own = *own;
    return stacks_resolve(&core->stacks, record, sample->actor, &sample->own, &sample->stack,
                          &sample->new_frames, err);
}
