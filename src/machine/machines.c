#include "machine/machines.h"

#include "machine/moved_text.h"
#include "symbols/kernel/running_kernel.h"

#include <inttypes.h>
#include <stdio.h>

static bool name_thread(struct machine *machine, int32_t pid, int32_t tid, const char *name,
                        uint64_t time, bool exec, struct error *err)
{
    struct thread *thread = thread_get(&machine->threads, pid, tid);
    return (thread && thread_rename(&machine->threads, thread, name, time, exec)) ||
           fail_no_memory(err);
}

// Sets *root to the guest's folder under --guestmount, or to NULL if it has none.
static bool find_guest_root(struct machines *machines, int32_t pid, const char **root,
                            struct error *err)
{
    *root = NULL;
    if (!machines->search->guest_mount || pid == HOST_PID || pid == DEFAULT_GUEST_PID)
        return true;
    const char *path =
        arena_format(&machines->arena, "%s/%" PRId32, machines->search->guest_mount, pid);
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        *root = path;
    return path || fail_no_memory(err);
}

static struct machine *get_machine(struct machines *machines, int32_t pid, struct error *err)
{
    struct machine *machine = machines_find(machines, pid);
    if (machine)
        return machine;
    machine = arena_allocate(&machines->arena, sizeof *machine);
    if (!machine || !vector_push(&machines->all, machine) ||
        !hash_table_add_pointer(&machines->by_pid, (uint32_t)pid, machine))
        return null_for_no_memory(err);
    machine->index = (uint32_t)machines->all.count - 1;
    machine->pid = pid;
    machine->kernel_version = ++machines->last_version;
    if (!find_guest_root(machines, pid, &machine->root, err))
        return NULL;
    machine->mapped =
        (struct mapped_dsos){.set = machines->dsos, .machine_pid = pid, .root = machine->root};
    struct kernel_setup setup = {.machine_pid = pid,
                                 .root = machine->root,
                                 .dsos = machines->dsos,
                                 .search = machines->search,
                                 .workers = machines->workers,
                                 .diagnostics = machines->diagnostics};
    machine->kernel = kernel_create(&setup, err);
    if (!machine->kernel)
        return NULL;

    char name[32] = "swapper";
    if (pid != HOST_PID)
        snprintf(name, sizeof name, "[guest/%" PRId32 "]", pid);
    int32_t tid = pid == HOST_PID ? 0 : pid;
    return name_thread(machine, tid, tid, name, 0, false, err) ? machine : NULL;
}

// A VM is a machine of its own if the recording announced it, or --guestmount has its folder.
static struct machine *guest_run_by(struct machines *machines, int32_t pid, struct error *err)
{
    if (pid == HOST_PID || hash_table_number(&machines->default_users, (uint32_t)pid))
        return get_machine(machines, DEFAULT_GUEST_PID, err);
    struct machine *machine = machines_find(machines, pid);
    const char *root;
    if (machine || !find_guest_root(machines, pid, &root, err))
        return machine;
    if (!root && !hash_table_add_number(&machines->default_users, (uint32_t)pid, 1))
        return null_for_no_memory(err);
    return get_machine(machines, root ? pid : DEFAULT_GUEST_PID, err);
}

struct machine *machines_of_record(struct machines *machines, const struct record *record,
                                   enum cpu_mode mode, struct error *err)
{
    if (LIKELY(!mode_is_guest(mode)))
        return machines->host;
    if (record->guest_pid)
        return get_machine(machines, record->guest_pid, err);
    if (record->type == RECORD_MMAP && mode == MODE_GUEST_KERNEL && record->mapping->pid > 0)
        return get_machine(machines, record->mapping->pid, err);
    return guest_run_by(machines, record->type == RECORD_MMAP ? record->mapping->pid : record->pid,
                        err);
}

static bool find_chain_limit(const struct symbol_search *search, struct chain_limit *limit)
{
    limit->counts_markers = search->os_release && strverscmp(search->os_release, "4.7") < 0;
    return !search->recorded_here || running_kernel_max_stack(search, &limit->sysctl);
}

bool machines_init(struct machines *machines, const struct symbol_search *search,
                   struct workers *workers, struct diagnostics *diagnostics, struct error *err)
{
    // Version 0 is that of every empty address space.
    *machines = (struct machines){.search = search, .workers = workers, .diagnostics = diagnostics};
    if (!find_chain_limit(search, &machines->chain_limit))
        return fail_no_memory(err);
    machines->dsos = dso_set_create(search, workers, err);
    machines->host = machines->dsos ? get_machine(machines, HOST_PID, err) : NULL;
    return machines->host;
}

void machines_deinit(struct machines *machines)
{
    vector_each (entry, &machines->all) {
        struct machine *machine = *entry;
        kernel_destroy(machine->kernel);
        thread_table_deinit(&machine->threads);
        mapped_dsos_deinit(&machine->mapped);
    }
    dso_set_destroy(machines->dsos);
    vector_free(&machines->all);
    jit_clock_deinit(&machines->jits);
    hash_table_deinit(&machines->by_pid);
    hash_table_deinit(&machines->default_users);
    arena_deinit(&machines->arena);
}

static bool add_jitdump(struct machines *machines, struct machine *machine,
                        const struct mapping *mapping, struct error *err)
{
    struct dso *dso = mapped_dsos_jit(&machine->mapped, mapping->pid, err);
    return dso && dso_load(machines->dsos, dso, err) &&
           jit_clock_add_dump(&machines->jits, dso->jit, mapping->path, mapping->file.inode, err);
}

static bool add_user_mapping(struct machines *machines, struct machine *machine,
                             const struct mapping *mapping, struct error *err)
{
    struct thread *thread = thread_get(&machine->threads, mapping->pid, mapping->tid);
    if (!thread)
        return fail_no_memory(err);
    struct range range;
    bool is_dump = is_jitdump_path(mapping->path);
    if (!mapped_dsos_range(&machine->mapped, mapping, &range, err) ||
        (is_dump && !add_jitdump(machines, machine, mapping, err)))
        return false;
    struct address_space *space = thread->space;
    space->dsos = &machine->mapped;
    space->pid = mapping->pid;
    struct dso *dso = range.owner;
    machine->executable_count += mapping->executable && !dso->is_executable;
    dso->is_executable |= mapping->executable;
    space->runtime = dso->runtime > space->runtime ? dso->runtime : space->runtime;
    space->history =
        hash_integer(space->history + ++machine->mapping_count + pack_u32(dso->file_number, 0));
    if (!moved_text_note(space, range, mapping->executable))
        return fail_no_memory(err);

    // JITs repeat mappings by the thousand; one that changes nothing keeps the caches valid.
    const struct range *old = range_map_find(&space->maps, range.start);
    if (old && old->owner == range.owner && old->end >= range.end &&
        old->offset - old->start == range.offset - range.start)
        return true;
    space->version = ++machines->last_version;
    space->has_jit |= is_dump || dso->kind == DSO_JIT;
    return range_map_overlay(&space->maps, range) || fail_no_memory(err);
}

// A guest's entry announces its machine.
static bool add_build_id(struct machines *machines, const struct record *record, struct error *err)
{
    const struct named_build_id *entry = record->build_id;
    int32_t pid = mode_is_guest(record->mode) ? entry->machine_pid : HOST_PID;
    struct machine *machine = get_machine(machines, pid, err);
    if (!machine || !dso_set_list_build_id(machines->dsos, pid, entry->path, &entry->id, err))
        return false;
    if (!mode_is_kernel(record->mode))
        return true;
    machine->kernel_version = ++machines->last_version;
    return kernel_note_build_id(machine->kernel, entry, err);
}

// A record without a time took effect just after the last sample.
static uint64_t time_of(const struct machines *machines, const struct record *record)
{
    if (record->time != TIME_UNKNOWN)
        return record->time;
    return machines->sample_time ? machines->sample_time + 1 : 0;
}

// The child inherits the generated code of this moment.
static bool fork_task(struct machines *machines, struct machine *machine,
                      const struct record *record, struct error *err)
{
    uint64_t time = time_of(machines, record);
    if (!jit_clock_advance(&machines->jits, time, err))
        return false;
    return thread_fork(&machine->threads, &record->task, time) || fail_no_memory(err);
}

bool machines_apply(struct machines *machines, const struct record *record, struct error *err)
{
    if (record->type == RECORD_BUILD_ID)
        return add_build_id(machines, record, err);
    struct machine *machine = machines_of_record(machines, record, record->mode, err);
    if (!machine)
        return false;
    switch (record->type) {
    case RECORD_MMAP:
        if (!mode_is_kernel(record->mode))
            return add_user_mapping(machines, machine, record->mapping, err);
        machine->kernel_version = ++machines->last_version;
        return kernel_add_mapping(machine->kernel, record->mapping, err);
    case RECORD_KSYMBOL:
        machine->kernel_version = ++machines->last_version;
        return kernel_change_symbol(machine->kernel, &record->kernel_symbol, err);
    case RECORD_COMM:
        machines->marks_exec |= record->comm.exec;
        return name_thread(machine, record->comm.pid, record->comm.tid, record->comm.name,
                           time_of(machines, record), record->comm.exec, err);
    case RECORD_FORK:
        return fork_task(machines, machine, record, err);
    default:
        return true;
    }
}

bool machines_actor(struct machines *machines, const struct record *record, enum cpu_mode mode,
                    struct actor *actor, struct error *err)
{
    actor->machine = machines_of_record(machines, record, mode, err);
    if (!actor->machine)
        return false;
    actor->thread = thread_find(&actor->machine->threads, record->tid);
    if (UNLIKELY(!actor->thread || actor->thread->pid == -1))
        actor->thread = thread_get(&actor->machine->threads, record->pid, record->tid);
    if (!actor->thread)
        return fail_no_memory(err);

    if (record->time != TIME_UNKNOWN)
        machines->sample_time = max_u64(machines->sample_time, record->time);
    if (!jit_clock_advance(&machines->jits, machines->sample_time, err))
        return false;
    struct address_space *space = actor->thread->space;
    if (UNLIKELY(space->has_jit && space->jit_epoch != machines->jits.epoch)) {
        space->jit_epoch = machines->jits.epoch;
        space->version = ++machines->last_version;
    }
    return true;
}

bool machines_locate(struct machines *machines, struct actor actor, enum cpu_mode mode,
                     uint64_t address, struct location *location, struct error *err)
{
    if (mode_is_kernel(mode))
        return kernel_locate(actor.machine->kernel, address, location, err);
    *location = (struct location){.address = address};
    if (!mode_is_user(mode))
        return true;
    struct address_space *space = actor.thread->space;
    if (!address_space_locate(space, address, location, err))
        return false;
    struct dso *dso = location->dso;
    if (dso && !location->symbol)
        location->symbol = symbol_table_find(&dso->stored_names, location->address);
    if (dso && !location->symbol)
        location->symbol = symbol_table_find(&dso->binary.table, location->address);
    if (location->is_uncertain)
        space->uncertain_jit = dso;
    if (dso && dso->jit && !space->has_jit) { // its code lies in a file
        space->has_jit = true;
        space->version = ++machines->last_version;
    }
    return true;
}
