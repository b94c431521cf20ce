#include "machine/dso.h"

#include "base/containers/hash.h"
#include "machine/stored_names.h"

#include <fnmatch.h>

struct listed_id {
    int32_t machine_pid;
    const char *path;
    struct build_id id;
};

struct dso_set {
    const struct symbol_search *search;
    struct workers *workers;
    struct arena arena;
    VECTOR(struct dso *) dsos;
    struct hash_table listed_ids;
};

// A task's own copy of all that it reads and writes.
struct dso_load {
    struct task task;
    const struct symbol_search *search;
    struct binary_request request;
    struct binary binary;
    struct search_report report;
    bool ok;
    struct error error;
};

struct dso_set *dso_set_create(const struct symbol_search *search, struct workers *workers,
                               struct error *err)
{
    struct dso_set *set = malloc(sizeof *set);
    if (set)
        *set = (struct dso_set){.search = search, .workers = workers};
    else
        fail_no_memory(err);
    return set;
}

static void discard_load(struct dso *dso)
{
    if (!dso->load)
        return;
    task_abandon(&dso->load->task);
    binary_deinit(&dso->load->binary);
    search_report_deinit(&dso->load->report);
    free(dso->load);
    dso->load = NULL;
}

void dso_set_destroy(struct dso_set *set)
{
    if (!set)
        return;
    vector_each (entry, &set->dsos) {
        struct dso *dso = *entry;
        discard_load(dso);
        jit_code_destroy(dso->jit);
        binary_deinit(&dso->binary);
        search_report_deinit(&dso->report);
        symbol_table_deinit(&dso->stored_names);
    }
    vector_free(&set->dsos);
    hash_table_deinit(&set->listed_ids);
    arena_deinit(&set->arena);
    free(set);
}

static struct listed_id *find_listed(const struct dso_set *set, int32_t machine_pid,
                                     const char *path)
{
    struct hash_search search = {.key = hash_string(path, machine_pid)};
    for (struct hash_slot *slot; (slot = hash_table_next(&set->listed_ids, &search));) {
        struct listed_id *listed = slot->pointer;
        if (listed->machine_pid == machine_pid && strcmp(listed->path, path) == 0)
            return listed;
    }
    return NULL;
}

bool dso_set_list_build_id(struct dso_set *set, int32_t machine_pid, const char *path,
                           const struct build_id *id, struct error *err)
{
    if (!id->size)
        return true;
    struct listed_id *listed = find_listed(set, machine_pid, path);
    if (listed) {
        if (!build_id_matches(&listed->id, id))
            listed->id = (struct build_id){0};
        return true;
    }
    listed = arena_allocate(&set->arena, sizeof *listed);
    if (!listed)
        return fail_no_memory(err);
    *listed = (struct listed_id){machine_pid, arena_copy_string(&set->arena, path), *id};
    return (listed->path &&
            hash_table_add_pointer(&set->listed_ids, hash_string(path, machine_pid), listed)) ||
           fail_no_memory(err);
}

struct build_id dso_set_listed_build_id(const struct dso_set *set, int32_t machine_pid,
                                        const char *path)
{
    const struct listed_id *listed = find_listed(set, machine_pid, path);
    return listed ? listed->id : (struct build_id){0};
}

static enum dso_code whose_code(const struct dso *dso)
{
    if (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE || dso->kind == DSO_KERNEL_SYMBOL)
        return CODE_KERNEL;
    bool is_jit = dso->kind == DSO_JIT || fnmatch("jitted-*-*.so", dso->short_name, 0) == 0;
    return is_jit ? CODE_JIT : CODE_USER;
}

static const char *stable_name(const struct dso *dso)
{
    if (dso->code == CODE_JIT)
        return "[JIT]";
    if (dso->kind == DSO_KERNEL && dso->machine_pid != HOST_PID)
        return "[guest.kernel.kallsyms]";
    return dso->short_name;
}

void dso_mark_generated(struct dso *dso)
{
    dso->code = CODE_JIT;
    dso->stable_name = stable_name(dso);
}

struct dso *dso_set_add(struct dso_set *set, enum dso_kind kind, int32_t machine_pid,
                        const char *short_name, const char *long_name, struct error *err)
{
    struct dso *dso = arena_allocate(&set->arena, sizeof *dso);
    if (dso) {
        dso->kind = kind;
        dso->index = (uint32_t)set->dsos.count;
        dso->machine_pid = machine_pid;
        dso->short_name = arena_copy_string(&set->arena, short_name);
        dso->long_name = arena_copy_string(&set->arena, long_name);
        dso->build_id = dso_set_listed_build_id(set, machine_pid, long_name);
    }
    if (!dso || !dso->short_name || !dso->long_name || !vector_push(&set->dsos, dso))
        return null_for_no_memory(err);
    dso->code = whose_code(dso);
    dso->runtime = kind == DSO_FILE ? runtime_in(short_name) : RUNTIME_OTHER;
    dso->stable_name = stable_name(dso);
    return dso;
}

// The id in the mapping's own record outranks the list, which a pipe may bring after the mapping.
static struct build_id recorded_build_id(const struct dso_set *set, const struct dso *dso)
{
    if (dso->request.build_id.size)
        return dso->request.build_id;
    return dso_set_listed_build_id(set, dso->machine_pid, dso->request.path);
}

static void run_load(void *argument)
{
    struct dso_load *load = argument;
    load->ok =
        binary_load(&load->binary, &load->request, load->search, &load->report, &load->error);
}

static void start_load(struct dso_set *set, struct dso *dso, struct workers *workers)
{
    struct dso_load *load = dso->load = calloc(1, sizeof *load);
    if (!load)
        return;
    load->search = set->search;
    load->request = dso->request;
    load->request.build_id = recorded_build_id(set, dso);
    task_start(&load->task, workers, run_load, load);
}

bool dso_set_downloads(const struct dso_set *set)
{
    return set->search->debuginfod;
}

void dso_prefetch(struct dso_set *set, struct dso *dso)
{
    // A download is too dear to start on a guess.
    if (dso->kind == DSO_FILE && !dso->loaded && !dso->load && !dso_set_downloads(set))
        start_load(set, dso, set->workers);
}

static bool load_file(struct dso_set *set, struct dso *dso, struct error *err)
{
    dso->build_id = recorded_build_id(set, dso);
    if (dso->load &&
        memcmp(&dso->load->request.build_id, &dso->build_id, sizeof dso->build_id) != 0)
        discard_load(dso);
    if (!dso->load)
        start_load(set, dso, NULL);
    struct dso_load *load = dso->load;
    if (!load)
        return fail_no_memory(err);
    task_wait(&load->task);
    dso->binary = load->binary;
    dso->report = load->report;
    bool ok = load->ok;
    if (!ok)
        *err = load->error;
    free(load);
    dso->load = NULL;

    // As in perf, a recording without ids gets those of the files that served.
    if (!dso->build_id.size && dso->binary.code)
        dso->build_id = dso->binary.code->build_id;
    return ok;
}

bool dso_load(struct dso_set *set, struct dso *dso, struct error *err)
{
    if (dso->loaded)
        return true;
    dso->loaded = true;
    if (dso->kind == DSO_FILE)
        return load_file(set, dso, err) &&
               (stored_names_of_program(dso, set->search) || fail_no_memory(err));
    if (dso->kind != DSO_JIT)
        return true;
    dso->jit = jit_code_create(dso->request.pid, dso->request.root, set->search, &dso->report, err);
    return dso->jit && (stored_names_of_program(dso, set->search) || fail_no_memory(err));
}

// A file that is merely missing may be a library that lay where generated code did at another time.
// JITs delete the files through which they map their code twice.
bool dso_may_hold_generated_code(const struct dso *dso)
{
    if (dso->kind != DSO_FILE || dso->binary.code || dso->binary.debug)
        return dso->kind == DSO_JIT;
    return dso->report.is_not_elf || (dso->request.deleted && !dso->build_id.size) ||
           fnmatch("*.dll", dso->short_name, FNM_CASEFOLD) == 0;
}
