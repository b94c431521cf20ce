#include "stacks/forerunner.h"

#include "machine/scout.h"
#include "stacks/chain_cache.h"
#include "stacks/collect.h"

// What it may hold a second time.
enum {
    MOST_THREADS_FOLLOWED = 1 << 15,
    MOST_MAPPINGS_FOLLOWED = 1 << 18,
    MOST_JITS_FOLLOWED = 64,
    MOST_PERF_MAP_SIZE = 4 << 20,
};

// Mending ahead adds about a sixth to the CPU time, which pays only with a core to spare.
enum {
    THREADS_TO_UNWIND_AHEAD = 2,
    THREADS_TO_MEND_AHEAD = 3,
};

enum {
    RECORD_LEAD = 16,
    STACK_LEAD = 4,
    STACK_BYTES_FETCHED = 1024, // the unwinder fetches the rest as it goes
};

struct forerunner {
    struct task task;
    const struct record *records;
    size_t count;
    struct ready_chains ready;
    bool takes_recorded; // chains, and not only those to unwind
    bool has_given_up, has_met_sample;

    struct symbol_search search;
    struct diagnostics unheard;
    struct machines machines;
    struct unwinder *unwinder;
    struct chain chain;
    struct error error; // the ordering thread meets any that matters
};

static bool can_follow(const struct chain *model, const struct recording *recording)
{
    const struct symbol_search *search = model->judge.machines->search;
    return !recording->is_live && // a batch would wait for the next, which may be long in coming
           !search->debuginfod && // files would be downloaded twice
           !search->perf_map_count &&             // the user's may be a pipe
           model->link_source != LINK_IN_CHAIN && // that needs the kernel's names
           architecture_from_name(recording->arch) != ARCHITECTURE_UNKNOWN; // samples then tell it
}

struct forerunner *forerunner_create(const struct chain *model, const struct recording *recording,
                                     struct error *err)
{
    struct forerunner *f = calloc(1, sizeof *f);
    if (!f)
        return null_for_no_memory(err);
    enum architecture architecture = architecture_from_name(recording->arch);
    const struct machines *original = model->judge.machines;
    unsigned threads = workers_thread_count(original->workers);
    f->takes_recorded = threads >= THREADS_TO_MEND_AHEAD;
    bool unwinds = threads >= THREADS_TO_UNWIND_AHEAD && original->search->has_user_stacks;
    f->has_given_up = !(f->takes_recorded || unwinds) || !can_follow(model, recording);
    if (f->has_given_up)
        return f;
    struct symbol_search *search = &f->search;
    *search = *original->search;
    search->kallsyms = search->vmlinux = search->kcore_dir = search->recorded_kcore_dir = NULL;
    search->is_second_user = true;
    search->most_perf_map_size = MOST_PERF_MAP_SIZE;
    if (machines_init(&f->machines, search, original->workers, &f->unheard, err) &&
        (f->unwinder = unwinder_create(architecture, f->machines.dsos, err)) &&
        (chain_init(&f->chain,
                    (struct judge){.settings = model->judge.settings,
                                   .machines = &f->machines,
                                   .unwinder = f->unwinder},
                    recording) ||
         fail_no_memory(err)))
        return f;
    forerunner_destroy(f);
    return NULL;
}

static void give_up(struct forerunner *f)
{
    if (f->has_given_up)
        return;
    f->has_given_up = true;
    chain_deinit(&f->chain);
    unwinder_destroy(f->unwinder);
    machines_deinit(&f->machines);
    diagnostics_deinit(&f->unheard);
}

void forerunner_destroy(struct forerunner *f)
{
    if (!f)
        return;
    task_abandon(&f->task);
    give_up(f);
    ready_chains_deinit(&f->ready);
    free(f);
}

static bool is_worth_collecting(const struct forerunner *f, const struct record *record)
{
    return record->type == RECORD_SAMPLE &&
           (chain_may_be_cached(record)
                ? record->is_novel && f->takes_recorded
                : record->sample.extras && (has_stack_copy(record) || has_call_branches(record)));
}

static bool collect(struct forerunner *f, const struct record *record)
{
    if (has_stack_copy(record) && is_sample_of_user_probe(record))
        return false;
    struct actor actor;
    if (!machines_actor(&f->machines, record, record->mode, &actor, &f->error))
        return false;
    struct judge *judge = chain_judge(&f->chain, actor, &f->error);
    enum footing footing = chain_leaf_footing(judge, record);
    return chain_collect(&f->chain, record, actor, &f->error) &&
           (f->chain.enters_guest ||
            ready_chains_add(&f->ready, &f->chain, record, actor, footing));
}

// False to give up.
static bool follow(struct forerunner *f, const struct record *record)
{
    if (mode_is_guest(record->mode))
        return false;
    if (record->type == RECORD_SAMPLE) {
        f->has_met_sample = true;
        return !is_worth_collecting(f, record) || collect(f, record);
    }
    // Which file a DSO gets would then depend on who has hit it so far.
    if (record->type == RECORD_BUILD_ID && f->has_met_sample)
        return false;
    if (record->type == RECORD_KSYMBOL ||
        (record->type == RECORD_MMAP && !is_user_mapping_of_host(record)))
        return true;
    // Its code changes with the time of every sample.
    if (record->type == RECORD_MMAP && is_jitdump_path(record->mapping->path))
        return false;
    const struct machine *host = f->machines.host;
    return machines_apply(&f->machines, record, &f->error) &&
           host->mapping_count < MOST_MAPPINGS_FOLLOWED &&
           host->threads.all.count < MOST_THREADS_FOLLOWED &&
           host->mapped.jits_by_pid.count <= MOST_JITS_FOLLOWED;
}

static void fetch_stack(const struct record *record)
{
    const struct sample *sample = &record->sample;
    prefetch_range(sample->chain.bytes, sample->chain.count * sizeof(uint64_t));
    if (sample->extras)
        prefetch_range(sample->extras->user_stack.at,
                       min_u64(cursor_left(&sample->extras->user_stack), STACK_BYTES_FETCHED));
}

static void run_batch(void *argument)
{
    struct forerunner *f = argument;
    const struct record *records = f->records;
    bool ok = scout_records(&f->machines, records, f->count, &f->error);
    for (size_t i = 0, count = f->count; ok && i < count; i++) {
        if (i + RECORD_LEAD < count)
            prefetch(&records[i + RECORD_LEAD]);
        if (i + STACK_LEAD < count && is_worth_collecting(f, &records[i + STACK_LEAD]))
            fetch_stack(&records[i + STACK_LEAD]);
        ok = follow(f, &records[i]);
    }
    if (!ok)
        give_up(f);
}

bool forerunner_start(struct forerunner *f, const struct record *records, size_t count)
{
    if (f->has_given_up)
        return false;
    f->records = records;
    f->count = count;
    task_start(&f->task, f->machines.workers, run_batch, f);
    return true;
}

void forerunner_take(struct forerunner *f, struct ready_chains *ready)
{
    task_wait(&f->task);
    struct ready_chains used = *ready;
    *ready = f->ready;
    f->ready = used;
    ready_chains_clear(&f->ready);
}
