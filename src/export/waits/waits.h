// Follows each thread off its CPU and back. A row is written when its wait ends, so memory follows
// the threads.
//
// A thread leaves with a sample of sched_switch or context-switches, which has its stack, and some
// microseconds later with a switch record. Either alone starts a wait; where both come, the record
// gives the time. A wait that a record started ends with a record, and any other with the
// sched_switch that names its thread as the next. A thread whose first sign is that it gets a CPU
// has waited since its birth, or else since the recording's start.
#pragma once

#include "export/thread_states.h"
#include "export/waits/wait_rows.h"

enum waiter_phase {
    WAITER_UNSEEN,
    WAITER_IS_NEW, // it was forked, and has not run yet
    WAITER_RUNS,
    WAITER_LEAVES,   // a sample has given a stack, but only a switch record can start the wait
    WAITER_SWITCHED, // it waits, by a sched_switch
    WAITER_IS_OUT,   // it waits, by a switch record
    WAITER_EXITED,   // what it does until its last switch is no wait
    WAITER_DEAD,     // a sched_switch has said so; another is of a new thread with its tid
};

struct waiter {
    enum waiter_phase phase;
    struct wait wait;
    uint64_t losses; // how many there had been at the start
    bool was_sampled;
    bool has_kernel_tid;  // payloads that name it are understood
    bool has_seen_thread; // of a main thread, at the end: its process was recorded
};

enum {
    RECENTLY_SAMPLED = 64,
};

struct waits {
    struct export_core *core;
    struct wait_rows rows;
    struct sched_events events;
    struct wakers wakers;
    struct thread_states waiters;
    const struct thread *sampled[RECENTLY_SAMPLED]; // by index: some whose waiters say so
    uint64_t first_fork;
    bool has_switch_records, has_sched_switch, has_preemptions, is_cpu_wide;
    bool misses_runs; // the options show that a thread may have run unrecorded

    uint64_t losses;   // LOST records so far
    uint64_t doubtful; // waits during which one came
    uint64_t unended;  // waits whose end is not in the recording; they get no row
    uint64_t unnamed;  // waits of threads that have no id; nor do these
    uint64_t silent;   // threads that may have waited throughout, or run
};

void waits_init(struct waits *waits, struct export_core *core, struct recording_times *times,
                const struct late_samples *late);
void waits_deinit(struct waits *waits);

bool waits_take_sample(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                       struct error *err);

static inline bool waits_add_sample(struct waits *waits, int64_t id,
                                    const struct resolved_sample *sample, struct error *err)
{
    return LIKELY(sample->actor.thread ==
                      waits->sampled[sample->actor.thread->index % RECENTLY_SAMPLED] &&
                  sched_events_ignore(&waits->events, sample->record->event)) ||
           waits_take_sample(waits, id, sample, err);
}

// `ids` are those of the record's own thread.
bool waits_add_switch(struct waits *waits, const struct record *record, struct actor_ids ids,
                      struct error *err);

// Takes a thread's birth, exec or exit, after the machines have.
bool waits_add_task_change(struct waits *waits, const struct record *record, struct actor actor,
                           struct error *err);

// Writes the waits that are still open, and the diagnostics.
bool waits_finish(struct waits *waits, struct error *err);

// For waits_finish.c.

static inline bool waiter_waits(const struct waiter *waiter)
{
    return waiter->phase == WAITER_SWITCHED || waiter->phase == WAITER_IS_OUT;
}

bool waits_end(struct waits *waits, struct actor actor, struct waiter *waiter, uint64_t time,
               bool open, struct error *err);
