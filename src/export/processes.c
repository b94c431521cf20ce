#include "export/processes.h"

// Of a thread. A time of 0 is one that the recording does not tell.
struct life {
    uint64_t start, end;
    bool has_exited;
    // The others are a main thread's, and about its process.
    const struct thread *parent;
    size_t threads_before_exec; // an exec ends those of its own, one of them without a record
    bool has_living_thread;
    int64_t id;
};

struct lives {
    VECTOR(struct life) by_thread;
};

// By the threads' indexes, and valid until the machine has another; NULL if memory ran out.
static struct life *lives_of(struct processes *processes, const struct machine *machine)
{
    while (processes->by_machine.count <= machine->index)
        if (!vector_push(&processes->by_machine, (struct lives){0}))
            return NULL;
    struct lives *lives = &processes->by_machine.items[machine->index];
    while (lives->by_thread.count < machine->threads.all.count)
        if (!vector_push(&lives->by_thread, (struct life){0}))
            return NULL;
    return lives->by_thread.items;
}

// perf reads running processes one by one, so with luck against it their parents could form a ring.
static bool descends_from(const struct life *lives, const struct thread *process,
                          const struct thread *ancestor)
{
    while (process && process != ancestor)
        process = lives[process->index].parent;
    return process;
}

static void add_fork(struct life *lives, const struct machine *machine, const struct thread *child,
                     const struct task_change *fork, uint64_t time)
{
    const struct thread *forker = thread_find(&machine->threads, fork->parent_tid);
    const struct thread *parent = forker && forker->pid > 0 ? forker->leader : NULL;
    struct life *life = &lives[child->index];
    if (child->leader != child || life->parent || parent == child ||
        (fork->synthesized && descends_from(lives, parent, child)))
        return;
    life->parent = parent;
    life->start = fork->synthesized ? 0 : time;
}

bool processes_add(struct processes *processes, const struct record *record, struct error *err)
{
    bool execs = record->type == RECORD_COMM && record->comm.exec;
    if (!execs && record->type != RECORD_FORK && record->type != RECORD_EXIT)
        return true;
    struct machine *machine =
        machines_of_record(&processes->core->machines, record, record->mode, err);
    if (!machine)
        return false;
    const struct thread *thread =
        execs ? thread_get(&machine->threads, record->comm.pid, record->comm.tid)
              : thread_get(&machine->threads, record->task.pid, record->task.tid);
    struct life *lives = thread ? lives_of(processes, machine) : NULL;
    if (!lives)
        return fail_no_memory(err);
    struct life *life = &lives[thread->index];
    uint64_t time = record->time == TIME_UNKNOWN ? 0 : record->time;
    if (record->type == RECORD_FORK) {
        add_fork(lives, machine, thread, &record->task, time);
        return true;
    }
    life->has_exited = !execs;
    life->end = execs ? 0 : time;
    if (execs)
        life->threads_before_exec = machine->threads.all.count;
    return true;
}

// A process ends with the last of its threads.
static void join_threads(struct life *lives, const struct thread_table *threads)
{
    vector_each (entry, &threads->all) {
        const struct thread *thread = *entry;
        struct life *process = thread->leader ? &lives[thread->leader->index] : NULL;
        if (!process || (thread != thread->leader && thread->index < process->threads_before_exec))
            continue;
        process->has_living_thread |= !lives[thread->index].has_exited;
        process->end = max_u64(process->end, lives[thread->index].end);
    }
}

static uint32_t row_of_thread(const struct catalog *catalog, const struct machine *machine,
                              const struct thread *thread)
{
    return machine->index < catalog->by_machine.count
               ? id_at(&catalog->by_machine.items[machine->index].thread_ids, thread->index)
               : 0;
}

static bool write_machine(struct processes *processes, const struct machine *machine,
                          int64_t *last_id, struct error *err)
{
    const struct export_core *core = processes->core;
    struct life *lives = lives_of(processes, machine);
    if (!lives)
        return fail_no_memory(err);
    join_threads(lives, &machine->threads);
    // Each machine starts with a thread that no record made: the idle task, or the guest itself.
    vector_each (thread, &machine->threads.all)
        if ((*thread)->leader == *thread && (((*thread)->pid > 0 && (*thread)->index) ||
                                             row_of_thread(&core->catalog, machine, *thread)))
            lives[(*thread)->index].id = ++*last_id;

    vector_each (entry, &machine->threads.all) {
        const struct thread *thread = *entry;
        const struct life *life = &lives[thread->index];
        if (!life->id)
            continue;
        int64_t parent_id = life->parent ? lives[life->parent->index].id : 0;
        uint32_t thread_id = row_of_thread(&core->catalog, machine, thread);
        const struct comm *comm = machines_process_comm(&core->machines, thread);
        if (!WRITE_ROW(
                core->job->sink, TABLE_PROCESSES, err, integer_cell(life->id),
                integer_cell(RECORDING_ID), integer_cell(thread->pid),
                optional_integer_cell(parent_id, parent_id),
                string_cell(thread->named ? comm->name : NULL),
                optional_integer_cell(life->start, (int64_t)life->start),
                optional_integer_cell(life->end && !life->has_living_thread, (int64_t)life->end),
                optional_integer_cell(thread_id, thread_id)))
            return false;
    }
    return true;
}

bool processes_finish(struct processes *processes, struct error *err)
{
    int64_t last_id = 0;
    vector_each (machine, &processes->core->machines.all)
        if (!write_machine(processes, *machine, &last_id, err))
            return false;
    return true;
}

void processes_deinit(struct processes *processes)
{
    vector_each (lives, &processes->by_machine)
        vector_free(&lives->by_thread);
    vector_free(&processes->by_machine);
}
