#include "base/workers.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

// libdw and the demanglers recurse on their input.
static const size_t STACK_SIZE = 8 << 20;

struct workers {
    unsigned threads_asked;
    pthread_mutex_t lock; // guards all below, and each started task's `next` and `state`
    pthread_cond_t queued, finished;
    struct task *queue; // oldest first
    unsigned queue_length, idle;
    bool stopping;
    unsigned thread_count, thread_limit;
    pthread_t threads[];
};

static void unqueue(struct workers *workers, struct task *task)
{
    struct task **link = &workers->queue;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    workers->queue_length--;
}

// Called with the lock held, which it lets go while the task runs.
static void run_queued(struct workers *workers, struct task *task)
{
    unqueue(workers, task);
    task->state = TASK_RUNNING;
    pthread_mutex_unlock(&workers->lock);
    task->run(task->argument);
    pthread_mutex_lock(&workers->lock);
    task->state = TASK_DONE;
    pthread_cond_broadcast(&workers->finished);
}

static void *serve(void *argument)
{
    struct workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (workers->queue) {
            run_queued(workers, workers->queue);
            continue;
        }
        workers->idle++;
        pthread_cond_wait(&workers->queued, &workers->lock);
        workers->idle--;
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

// If the system refuses a thread, the waiters do its work.
static void add_thread(struct workers *workers)
{
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGBUS); // a fault that is blocked kills, whatever handler the program has
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&workers->threads[workers->thread_count], &attributes, serve, workers) == 0)
        workers->thread_count++;
    else
        workers->thread_limit = workers->thread_count;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct workers *workers_create(unsigned thread_count, struct error *err)
{
    unsigned others = thread_count > 1 ? thread_count - 1 : 0;
    struct workers *workers = calloc(1, sizeof *workers + others * sizeof(pthread_t));
    if (!workers)
        return null_for_no_memory(err);
    workers->threads_asked = others + 1;
    workers->thread_limit = others;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->queued, NULL);
    pthread_cond_init(&workers->finished, NULL);
    return workers;
}

void workers_destroy(struct workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->queued);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->thread_count; i++)
        pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->finished);
    pthread_cond_destroy(&workers->queued);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

unsigned workers_thread_count(const struct workers *workers)
{
    return workers ? workers->threads_asked : 1;
}

void task_start(struct task *task, struct workers *workers, task_function *run, void *argument)
{
    *task = (struct task){.run = run, .argument = argument, .workers = workers};
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    struct task **link = &workers->queue;
    while (*link)
        link = &(*link)->next;
    *link = task;
    if (++workers->queue_length > workers->idle && workers->thread_count < workers->thread_limit)
        add_thread(workers);
    pthread_cond_signal(&workers->queued);
    pthread_mutex_unlock(&workers->lock);
}

static void finish(struct task *task, bool must_run)
{
    struct workers *workers = task->workers;
    if (workers) {
        pthread_mutex_lock(&workers->lock);
        if (task->state == TASK_QUEUED && must_run)
            run_queued(workers, task);
        else if (task->state == TASK_QUEUED)
            unqueue(workers, task);
        while (task->state == TASK_RUNNING) {
            // Help only when no other thread can: the task taken may outlast the one awaited.
            if (must_run && workers->queue_length > workers->idle)
                run_queued(workers, workers->queue);
            else
                pthread_cond_wait(&workers->finished, &workers->lock);
        }
        pthread_mutex_unlock(&workers->lock);
    } else if (task->run && must_run) {
        task->run(task->argument);
    }
    *task = (struct task){0};
}

void task_wait(struct task *task)
{
    finish(task, true);
}

void task_abandon(struct task *task)
{
    finish(task, false);
}
