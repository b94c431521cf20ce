// Which thread a payload of the scheduler names, and which wake-up ended a wait.
//
// Payloads have the kernel's own tids, and records those of perf's pid namespace. Where they
// differ, a thread's kernel tid is known once the thread has hit one of the tracepoints itself.
#pragma once

#include "export/core.h"
#include "export/waits/sched_events.h"

// All zeros is none.
struct wake {
    uint64_t time;
    int64_t sample_id; // of the waker; 0 if it is unknown, or an interrupt
    bool happened, by_interrupt;
    bool is_early; // it came while the thread still had its CPU
};

// Of a thread whose kernel tid is not known.
struct stray_wake {
    struct wake wake;
    int32_t tid;        // 0 once a wait has claimed it
    uint64_t name_hash; // 0 if the payload has no name
};

enum {
    STRAY_WAKES = 64,
};

// All zeros is the state before any sample.
struct wakers {
    bool has_compared_tids, in_namespace;
    struct hash_table by_kernel_tid;       // threads
    struct stray_wake strays[STRAY_WAKES]; // a ring
    uint64_t stray_count;

    uint64_t ambiguous; // waits that several stray wakes may have ended
    uint64_t untold;    // waits of which sched_wakeup alone tells, and not the waker
};

// Learns from any sample with a payload.
bool wakers_note_tid(struct wakers *wakers, const struct resolved_sample *sample,
                     const struct sched_sample *told, struct error *err);
// NULL if it is unknown.
struct thread *wakers_find_thread(const struct wakers *wakers, const struct machine *machine,
                                  int32_t kernel_tid);

// `wake` is the woken thread's, or NULL if that thread is unknown.
void wakers_add(struct wakers *wakers, struct wake *wake, bool is_on_cpu, int64_t id,
                const struct record *record, const struct sched_sample *told);
// What counts of `wake` for a thread that leaves its CPU at `time`.
struct wake wake_on_leaving(struct wake wake, uint64_t time);
// What ended a wait that began at `start`, given the thread's own `wake`.
struct wake wakers_conclude(struct wakers *wakers, struct wake wake, const struct thread *thread,
                            uint64_t start);

void wakers_report(const struct wakers *wakers, struct diagnostics *diagnostics);
void wakers_deinit(struct wakers *wakers);
