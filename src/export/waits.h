// The rows of `waits`: follows each thread off its CPU and back. A row is written when its wait
// ends, so memory follows the threads.
//
// A thread leaves with a sample of sched_switch or context-switches, which has its stack, and some
// microseconds later with a switch record. Either alone starts a wait; where both come, the record
// gives the time. A wait that a record started ends with a record, and any other with the
// sched_switch that names its thread as the next.
#pragma once

#include "export/core.h"
#include "export/sched_events.h"

enum waiter_phase {
    WAITER_RUNS,
    WAITER_LEAVES,   // a sample has given a stack, but only a switch record can start the wait
    WAITER_SWITCHED, // it waits, by a sched_switch
    WAITER_IS_OUT,   // it waits, by a switch record
    WAITER_EXITED,   // what it does until its last switch is no wait
    WAITER_DEAD,     // a sched_switch has said so; another is of a new thread with its tid
};

struct waiter {
    enum waiter_phase phase;
    enum wait_state state;
    uint32_t comm_id, path;
    int32_t cpu;
    uint64_t start, ready;              // `ready` is TIME_UNKNOWN until it is woken
    int64_t sample_id, waker_sample_id; // 0 for none
    uint64_t losses;                    // how many there had been at the start
};

// A thread that may have no id yet.
struct thread_index {
    uint32_t machine, thread;
};

struct waits {
    struct export_core *core;
    struct row_batch rows;
    struct sched_events events;
    VECTOR(struct waiter) waiters;           // by thread id
    struct hash_table by_kernel_tid;         // thread ids, as sched_switch has shown them
    VECTOR(struct thread_index) early_exits; // of threads that had no id, and so no waiter
    uint64_t last_time;
    bool has_switch_records, has_preemptions;

    uint64_t count;
    uint64_t losses;   // LOST records so far
    uint64_t doubtful; // waits during which one came
    uint64_t unended;  // waits whose end is not in the recording; they get no row
    uint64_t unnamed;  // waits of threads that have no id; nor do these
};

void waits_init(struct waits *waits, struct export_core *core);
void waits_deinit(struct waits *waits);

bool waits_add_sched_sample(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                            struct error *err);

static inline bool waits_add_sample(struct waits *waits, int64_t id,
                                    const struct resolved_sample *sample, struct error *err)
{
    return LIKELY(sched_events_ignore(&waits->events, sample->record->event)) ||
           waits_add_sched_sample(waits, id, sample, err);
}

// `ids` are those of the record's own thread.
bool waits_add_switch(struct waits *waits, const struct record *record, struct actor_ids ids,
                      struct error *err);

// Takes any other record, after the machines have.
bool waits_add_side_band(struct waits *waits, const struct record *record, struct error *err);

// Writes the waits that are still open, and the diagnostics.
bool waits_finish(struct waits *waits, uint64_t last_sample_time, struct error *err);
