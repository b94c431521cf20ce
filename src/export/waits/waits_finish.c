// The waits that the recording's end leaves open, and the doubts about all.
#include "export/waits/waits.h"

// Where sched_switch comes from some processes only, it misses most of their returns to a CPU. A
// recording of all misses a few too, while perf starts and stops on one CPU after another.
static bool misses_returns(const struct waits *waits)
{
    if (waits->has_switch_records)
        return false;
    vector_each (entry, &waits->core->catalog.events)
        if (entry->event->index < waits->events.by_index.count && is_thinned_trace(entry) &&
            waits->events.by_index.items[entry->event->index].role == ROLE_SWITCHES)
            return true;
    return !waits->losses && waits->unended > waits->rows.count / 10;
}

// Whether a thread that runs is sure to be sampled.
static bool has_clock(const struct recording *recording)
{
    for (size_t i = 0; i < recording->event_count; i++) {
        const struct event *event = recording->events[i];
        if (event->type == PERF_TYPE_SOFTWARE
                ? event->config <= PERF_COUNT_SW_TASK_CLOCK
                : event->type == PERF_TYPE_HARDWARE || strstr(event->name, "cycles"))
            return true;
    }
    return false;
}

static bool is_seen(const struct waiter *waiter)
{
    return waiter && (waiter->phase != WAITER_UNSEEN || waiter->was_sampled);
}

static bool mark_seen_processes(struct waits *waits, struct machine *machine, struct error *err)
{
    vector_each (thread, &machine->threads.all) {
        if (!(*thread)->leader ||
            !is_seen(thread_state_find(&waits->waiters, (struct actor){machine, *thread})))
            continue;
        struct waiter *process = thread_state_get(
            &waits->waiters, (struct actor){machine, (*thread)->leader}, sizeof *process, err);
        if (!process)
            return false;
        process->has_seen_thread = true;
    }
    return true;
}

// Whether perf would have told of this thread, had it run. A recording of the whole machine names
// hundreds of processes that slept throughout; they stay out, and would hide all else.
static bool was_watched(const struct waits *waits, struct actor actor)
{
    const struct recording *recording = reader_recording(waits->core->job->reader);
    const struct thread *thread = actor.thread;
    if (thread->tid <= 0 || !thread->named || !thread->leader || waits->misses_runs ||
        thread->comm->since > bounds_of_recording(waits->rows.times).first)
        return false;
    // For -t, perf names the main thread too.
    if (thread->leader == thread &&
        (recorded_with(recording, " -t") || recorded_with(recording, " --tid")))
        return false;
    const struct waiter *process =
        thread_state_find(&waits->waiters, (struct actor){actor.machine, thread->leader});
    return (process && process->has_seen_thread) ||
           (waits->has_switch_records && !waits->is_cpu_wide &&
            (recorded_with(recording, " -p") || recorded_with(recording, " --pid")));
}

static bool end_open_waits(struct waits *waits, struct machine *machine, bool is_partial,
                           struct error *err)
{
    uint64_t end = end_of_open_rows(waits->rows.times);
    bool silence_tells = has_clock(reader_recording(waits->core->job->reader));
    if (!mark_seen_processes(waits, machine, err))
        return false;
    vector_each (thread, &machine->threads.all) {
        struct actor actor = {machine, *thread};
        struct waiter *waiter = thread_state_get(&waits->waiters, actor, sizeof *waiter, err);
        if (!waiter)
            return false;
        bool is_silent = !is_partial && !is_seen(waiter) && was_watched(waits, actor);
        waits->silent += is_silent && !silence_tells;
        waits->unended += is_partial && waiter_waits(waiter);
        bool is_open = is_silent ? silence_tells : !is_partial && waiter_waits(waiter);
        if (is_open && !waits_end(waits, actor, waiter, end, true, err))
            return false;
    }
    return true;
}

static void report_doubts(const struct waits *waits, bool is_partial)
{
    struct diagnostics *diagnostics = waits->core->diagnostics;
    if (is_partial)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "--switch-events", waits->unended,
                        "The recording does not tell when these waits ended, so they were left "
                        "out. Record with perf record -g -e sched:sched_switch --switch-events.");
    else if (waits->unended)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "missing ends", waits->unended,
                        "The records that ended these waits are missing, so they were left out. "
                        "If records were lost, record with a larger buffer (-m).");
    if (waits->unnamed)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "unknown threads", waits->unnamed,
                        "No record had named or sampled the threads of these waits, so they were "
                        "left out. Record with -e sched:sched_switch too.");
    if (waits->silent)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "silent threads", waits->silent,
                        "These threads never switched, so they either waited or ran throughout, "
                        "and were left out. Record with -e cpu-clock too.");
    if (waits->doubtful)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "lost records", waits->doubtful,
                        "Records were lost during these waits, so their threads may have run "
                        "meanwhile. Record with a larger buffer (-m).");
    const char *release = reader_recording(waits->core->job->reader)->os_release;
    if (waits->rows.count && waits->has_switch_records && !waits->has_preemptions &&
        !waits->has_sched_switch && release && strverscmp(release, "4.17") < 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "preemptions", waits->rows.count,
                        "Before Linux 4.17, switch records do not mark a preemption, so it counts "
                        "as blocked. Record with -e sched:sched_switch too.");
    wakers_report(&waits->wakers, diagnostics);
}

bool waits_finish(struct waits *waits, struct error *err)
{
    bool is_partial = misses_returns(waits);
    if (waits->has_switch_records || waits->has_sched_switch)
        vector_each (machine, &waits->core->machines.all)
            if (!end_open_waits(waits, *machine, is_partial, err))
                return false;
    report_doubts(waits, is_partial);
    return row_batch_finish(&waits->rows.rows.batch, err);
}
