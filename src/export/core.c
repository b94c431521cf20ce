#include "export/core.h"

bool core_init(struct export_core *core, const struct export_job *job,
               struct diagnostics *diagnostics, struct error *err)
{
    const struct recording *recording = reader_recording(job->reader);
    *core = (struct export_core){
        .job = job,
        .diagnostics = diagnostics,
        .catalog = {.sink = job->sink, .machines = &core->machines},
        .frames = {.settings = job->settings,
                   .machines = &core->machines,
                   .symbols = &core->symbols,
                   .diagnostics = diagnostics},
    };
    if (!machines_init(&core->machines, job->search, job->workers, diagnostics, err))
        return false;
    for (size_t i = 0; i < recording->event_count; i++)
        core->machines.marks_exec |= recording->events[i]->comm_exec;
    enum architecture architecture = architecture_from_name(recording->arch);
    core->frames.unwinder = unwinder_create(architecture, core->machines.dsos, err);
    return core->frames.unwinder &&
           symbol_catalog_init(&core->symbols, &core->catalog, job->search, job->settings->demangle,
                               err) &&
           frames_init(&core->frames, err) && counted_tree_init(&core->counted, err) &&
           stacks_init(&core->stacks, &core->frames, recording, err);
}

void core_end_samples(struct export_core *core)
{
    chain_cache_deinit(&core->stacks.cache);
    frames_drop_cache(&core->frames);
    call_tree_seal(&core->counted.tree);
}

void core_deinit(struct export_core *core)
{
    stacks_deinit(&core->stacks);
    counted_tree_deinit(&core->counted);
    frames_deinit(&core->frames);
    unwinder_destroy(core->frames.unwinder);
    symbol_catalog_deinit(&core->symbols);
    catalog_deinit(&core->catalog);
    machines_deinit(&core->machines);
}
