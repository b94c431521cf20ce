// The one way in which work runs on other threads.
//
// A task is started, and later waited for by whoever then holds it. In between it owns what
// it works on; the wait hands that back. A task that no thread has taken is run by its waiter, so
// the same code runs with any number of threads, and with none.
#pragma once

#include "base/error.h"

struct workers;

typedef void task_function(void *argument);

// All zeros is a task that is not started. It must not move until it has been waited for.
struct task {
    task_function *run;
    void *argument;
    struct workers *workers;
    struct task *next;
    enum {
        TASK_QUEUED,
        TASK_RUNNING,
        TASK_DONE,
    } state;
};

// `thread_count` includes the caller. Threads block all signals but faults, and begin only when
// there is work for them.
struct workers *workers_create(unsigned thread_count, struct error *err);
// Every task must have been waited for.
void workers_destroy(struct workers *workers);

// As it was asked for, the caller included; 1 for NULL.
unsigned workers_thread_count(const struct workers *workers);

// NULL `workers` stands for no other threads.
void task_start(struct task *task, struct workers *workers, task_function *run, void *argument);

// Returns when the task has run, and at once if it is not started. It can then be started again.
// While another thread has it, the waiter runs other queued tasks.
void task_wait(struct task *task);

// Waits for a task that leaves any failure in `own`, and passes that on.
static inline bool task_succeeds(struct task *task, const struct error *own, struct error *err)
{
    task_wait(task);
    if (own->kind != ERROR_NONE)
        *err = *own;
    return own->kind == ERROR_NONE;
}

// Like task_wait, but a task that has not begun never runs.
void task_abandon(struct task *task);

static inline bool task_is_started(const struct task *task)
{
    return task->run;
}
