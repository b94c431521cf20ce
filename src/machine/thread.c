#include "machine/thread.h"

#include <inttypes.h>

static bool join_process(struct thread_table *table, struct thread *thread, int32_t pid)
{
    thread->pid = pid;
    if (pid == -1 && thread->tid != -1) // a task in the last of its exit has neither
        return true;
    thread->leader = pid == thread->tid ? thread : thread_get(table, pid, pid);
    if (thread->leader)
        thread->space = thread->leader->space;
    return thread->leader;
}

// The new thread replaces any that has the tid.
static struct thread *create(struct thread_table *table, int32_t pid, int32_t tid)
{
    struct thread *thread = arena_allocate(&table->arena, sizeof *thread);
    struct comm *placeholder = arena_allocate(&table->arena, sizeof *placeholder);
    const char *name = arena_format(&table->arena, ":%" PRId32, tid);
    if (!thread || !placeholder || !name || !vector_push(&table->all, thread))
        return NULL;
    *placeholder = (struct comm){.name = name, .index = table->comm_count++};
    thread->index = (uint32_t)table->all.count - 1;
    thread->tid = tid;
    thread->space = &thread->own_space;
    thread->comm = thread->process_comm = placeholder;

    if (!hash_table_put_pointer(&table->by_tid, (uint32_t)tid, thread))
        return NULL;
    return join_process(table, thread, pid) ? thread : NULL;
}

struct thread *thread_get(struct thread_table *table, int32_t pid, int32_t tid)
{
    struct thread *thread = thread_find(table, tid);
    if (!thread)
        return create(table, pid, tid);
    return thread->pid != -1 || join_process(table, thread, pid) ? thread : NULL;
}

bool thread_rename(struct thread_table *table, struct thread *thread, const char *name,
                   uint64_t time, bool exec)
{
    struct comm *comm = arena_allocate(&table->arena, sizeof *comm);
    const char *copy = arena_copy_string(&table->arena, name);
    if (!comm || !copy)
        return false;
    *comm =
        (struct comm){.name = copy, .since = time, .from_exec = exec, .index = table->comm_count++};

    // A thread that perf found running is first given its parent's name at time 0, then its own.
    bool corrects_inherited =
        !thread->renamed && thread->process_comm->since == 0 && !thread->process_comm->from_exec;
    if (exec || !thread->named || corrects_inherited)
        thread->process_comm = comm;
    thread->renamed = thread->named;
    thread->named = true;
    thread->comm = comm;
    if (exec)
        address_space_exec(thread->space);
    return true;
}

bool thread_fork(struct thread_table *table, const struct task_change *fork, uint64_t time)
{
    struct thread *parent = thread_get(table, fork->parent_pid, fork->parent_tid);
    if (parent && parent->pid != fork->parent_pid) // the tid was reused, and that FORK was lost
        parent = create(table, fork->parent_pid, fork->parent_tid);
    if (!parent)
        return false;

    // A made-up FORK is no birth: what is known of the thread already still holds.
    struct thread *child = thread_find(table, fork->tid);
    if (fork->synthesized && child && child->pid == fork->pid && child->named)
        return true;
    if (!fork->synthesized || !child || child->pid != fork->pid)
        child = create(table, fork->pid, fork->tid);
    if (!child)
        return false;

    if (child->leader == child && !fork->synthesized)
        address_space_fork(&child->own_space, child->pid, parent->space);
    return !parent->named || thread_rename(table, child, parent->comm->name, time, false);
}

void thread_table_deinit(struct thread_table *table)
{
    vector_each (thread, &table->all)
        address_space_deinit(&(*thread)->own_space);
    vector_free(&table->all);
    hash_table_deinit(&table->by_tid);
    arena_deinit(&table->arena);
}
