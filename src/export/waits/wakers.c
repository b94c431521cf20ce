#include "export/waits/wakers.h"

#include "base/containers/hash.h"

enum {
    // A waker that finds the thread on its way out waits for the switch, which takes microseconds.
    // An earlier wake-up kept the thread from sleeping at all.
    LONGEST_WAY_OUT = 50 * 1000,
};

bool wakers_note_tid(struct wakers *wakers, const struct resolved_sample *sample,
                     const struct sched_sample *told, struct error *err)
{
    int32_t tid = sample->record->tid;
    if (tid <= 0 || !told->own)
        return true;
    wakers->has_compared_tids = true;
    wakers->in_namespace |= told->own != tid;
    if (!wakers->in_namespace)
        return true;
    uint64_t key = pack_u32(sample->actor.machine->index, told->own);
    return hash_table_put_pointer(&wakers->by_kernel_tid, key, sample->actor.thread) ||
           fail_no_memory(err);
}

struct thread *wakers_find_thread(const struct wakers *wakers, const struct machine *machine,
                                  int32_t kernel_tid)
{
    if (kernel_tid <= 0)
        return NULL;
    return wakers->in_namespace
               ? hash_table_pointer(&wakers->by_kernel_tid, pack_u32(machine->index, kernel_tid))
               : thread_find(&machine->threads, kernel_tid);
}

void wakers_add(struct wakers *wakers, struct wake *wake, bool is_on_cpu, int64_t id,
                const struct record *record, const struct sched_sample *told)
{
    // The idle task wakes nobody of its own accord. There and in an interrupt, sched_wakeup may
    // only be finishing what another CPU began.
    bool is_waking = told->role == ROLE_WAKES, by_thread = !told->in_interrupt && record->tid;
    struct wake fresh = {.time = record->time,
                         .sample_id = by_thread ? id : 0,
                         .happened = true,
                         .by_interrupt = is_waking && !by_thread};
    if (!wake && wakers->in_namespace)
        wakers->strays[wakers->stray_count++ % STRAY_WAKES] =
            (struct stray_wake){fresh, told->subject, told->name_hash};
    else if (wake && is_on_cpu) // after sched_wakeup, the thread will not sleep after all
        *wake = is_waking ? fresh : (struct wake){0};
    else if (wake && (!wake->happened || (wake->is_early && is_waking)))
        *wake = fresh;
}

struct wake wake_on_leaving(struct wake wake, uint64_t time)
{
    wake.is_early = true;
    return wake.happened && wake.time + LONGEST_WAY_OUT >= time ? wake : (struct wake){0};
}

// The wake-up of the one unknown thread of that name that was woken since `start`.
static struct wake claim_stray(struct wakers *wakers, const struct thread *thread, uint64_t start)
{
    uint64_t name_hash = hash_string(thread->comm->name, 0);
    struct stray_wake *found = NULL;
    for (uint64_t age = 1; age <= min_u64(wakers->stray_count, STRAY_WAKES); age++) {
        struct stray_wake *stray = &wakers->strays[(wakers->stray_count - age) % STRAY_WAKES];
        if (stray->wake.time + LONGEST_WAY_OUT < start)
            break;
        if (!stray->tid || (stray->name_hash && stray->name_hash != name_hash))
            continue;
        if (found && found->tid != stray->tid) {
            wakers->ambiguous++;
            return (struct wake){0};
        }
        if (!found || stray->wake.time >= start)
            found = stray;
    }
    if (!found)
        return (struct wake){0};
    int32_t tid = found->tid;
    for (size_t i = 0; i < STRAY_WAKES; i++)
        if (wakers->strays[i].tid == tid)
            wakers->strays[i].tid = 0;
    return found->wake;
}

struct wake wakers_conclude(struct wakers *wakers, struct wake wake, const struct thread *thread,
                            uint64_t start)
{
    if (!wake.happened && wakers->stray_count && thread)
        wake = claim_stray(wakers, thread, start);
    wakers->untold += wake.happened && !wake.sample_id && !wake.by_interrupt;
    return wake;
}

void wakers_report(const struct wakers *wakers, struct diagnostics *diagnostics)
{
    if (wakers->untold)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "sched_wakeup", wakers->untold,
                        "sched_wakeup ran on the woken thread's CPU or in an interrupt, so the "
                        "wakers of these waits are unknown. Record with -e sched:sched_waking.");
    if (wakers->ambiguous)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "pid namespace", wakers->ambiguous,
                        "In a pid namespace, the wake-ups of threads with the same name could not "
                        "be told apart, so the wakers of these waits are unknown. Record with "
                        "-e sched:sched_switch too.");
}

void wakers_deinit(struct wakers *wakers)
{
    hash_table_deinit(&wakers->by_kernel_tid);
}
