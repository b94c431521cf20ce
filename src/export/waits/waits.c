#include "export/waits/waits.h"

void waits_init(struct waits *waits, struct export_core *core, struct recording_times *times,
                const struct late_samples *late)
{
    *waits = (struct waits){.core = core, .first_fork = TIME_UNKNOWN};
    wait_rows_init(&waits->rows, core, times, late);
    // These leave out some CPUs, some cgroups, or the start of each CPU's records.
    static const char *const options[] = {" -C", " --cpu", " -G", " --cgroup", " --overwrite"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        waits->misses_runs |= recorded_with(reader_recording(core->job->reader), options[i]);
}

void waits_deinit(struct waits *waits)
{
    late_rows_deinit(&waits->rows.rows);
    sched_events_deinit(&waits->events);
    wakers_deinit(&waits->wakers);
    thread_states_deinit(&waits->waiters);
}

static struct waiter *get_waiter(struct waits *waits, struct actor actor, struct error *err)
{
    return thread_state_get(&waits->waiters, actor, sizeof(struct waiter), err);
}

static bool has_exited(const struct waiter *waiter)
{
    return waiter->phase == WAITER_EXITED || waiter->phase == WAITER_DEAD;
}

static bool has_not_run(const struct waiter *waiter)
{
    return waiter->phase == WAITER_UNSEEN || waiter->phase == WAITER_IS_NEW;
}

static void begin_wait(struct waits *waits, struct waiter *waiter, const struct record *record)
{
    waits->unended += waiter_waits(waiter);
    waiter->losses = waits->losses;
    waiter->wait = (struct wait){.cpu = record->cpu,
                                 .start = record->time,
                                 .wake = wake_on_leaving(waiter->wait.wake, record->time)};
}

// Completes the wait of a thread that has not run yet. False if there is none to tell of.
static bool infer_first_wait(const struct waits *waits, struct waiter *waiter, uint64_t end)
{
    waiter->wait.cpu = -1;
    if (waiter->was_sampled)
        return false;
    if (waiter->phase == WAITER_IS_NEW)
        return true;
    waiter->wait.start = min_u64(bounds_of_recording(waits->rows.times).first, waits->first_fork);
    return waiter->wait.start < end && !waits->misses_runs;
}

bool waits_end(struct waits *waits, struct actor actor, struct waiter *waiter, uint64_t time,
               bool open, struct error *err)
{
    bool is_first = has_not_run(waiter);
    bool has_row = !is_first || (actor.thread->named && infer_first_wait(waits, waiter, time));
    struct wait wait = waiter->wait;
    waiter->phase = WAITER_RUNS;
    waiter->wait.wake = (struct wake){0};
    if (!has_row)
        return true;
    if (is_first) {
        struct actor_ids ids;
        if (!catalog_actor(&waits->core->catalog, actor, &ids, err))
            return false;
        wait.thread_id = ids.thread;
        wait.comm_id = ids.comm;
    }
    const struct thread *unknown = waiter->has_kernel_tid || open ? NULL : actor.thread;
    wait.wake = wait.state == STATE_PREEMPTED
                    ? (struct wake){0}
                    : wakers_conclude(&waits->wakers, wait.wake, unknown, wait.start);
    waits->doubtful += waiter->losses != waits->losses;
    return wait_rows_add(&waits->rows, &wait, time, open, err);
}

static void mark_exited(struct waits *waits, struct waiter *waiter, enum waiter_phase phase)
{
    waits->unended += waiter_waits(waiter);
    waiter->phase = phase;
}

static void leave(struct waits *waits, struct waiter *waiter, int64_t id,
                  const struct resolved_sample *sample, const struct sched_sample *told)
{
    if (told->state == STATE_DEAD)
        mark_exited(waits, waiter, WAITER_DEAD);
    else if (waiter->phase == WAITER_DEAD && told->role == ROLE_SWITCHES)
        waiter->phase = WAITER_RUNS;
    if (has_exited(waiter))
        return;
    // With both events, the sample of context-switches follows that of sched_switch.
    bool is_second = told->role == ROLE_LEAVES && waiter->phase == WAITER_SWITCHED;
    struct wait *wait = &waiter->wait;
    if (!is_second) {
        begin_wait(waits, waiter, sample->record);
        waiter->phase = told->role == ROLE_SWITCHES ? WAITER_SWITCHED : WAITER_LEAVES;
        wait->state = told->state;
        wait->thread_id = sample->ids.thread;
        wait->comm_id = sample->ids.comm;
    }
    // A sample that is still to come has a stack.
    if (!is_second || (!wait->path && wait->sample_id >= 0 && (sample->path || id < 0))) {
        wait->path = sample->path;
        wait->sample_id = id;
    }
}

// Takes the part of a payload that is about another thread than the sample's.
static bool wake_or_resume(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                           const struct sched_sample *told, struct error *err)
{
    bool resumes = told->role == ROLE_SWITCHES;
    struct actor other = sample->actor;
    other.thread =
        wakers_find_thread(&waits->wakers, other.machine, resumes ? told->next : told->subject);
    struct waiter *waiter = other.thread ? get_waiter(waits, other, err) : NULL;
    if (other.thread && !waiter)
        return false;
    if (!resumes) {
        wakers_add(&waits->wakers, waiter ? &waiter->wait.wake : NULL,
                   waiter && waiter->phase == WAITER_RUNS, id, sample->record, told);
        return true;
    }
    // Switches that were left out may have ended the wait long ago.
    if (!waiter || sample_is_thinned(sample->record))
        return true;
    bool ends =
        waiter->phase == WAITER_SWITCHED ||
        (has_not_run(waiter) && !waits->has_switch_records && waits->wakers.has_compared_tids);
    return !ends || waits_end(waits, other, waiter, sample->record->time, false, err);
}

bool waits_take_sample(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                       struct error *err)
{
    const struct record *record = sample->record;
    struct waiter *waiter = get_waiter(waits, sample->actor, err);
    struct sched_sample told;
    if (!waiter || !sched_events_read(&waits->events, waits->core->job->reader, record, &told, err))
        return false;
    waits->sampled[sample->actor.thread->index % RECENTLY_SAMPLED] = sample->actor.thread;
    waiter->was_sampled = true;
    if (told.role == ROLE_NONE || record->time == TIME_UNKNOWN)
        return true;
    if (!wakers_note_tid(&waits->wakers, sample, &told, err))
        return false;
    waiter->has_kernel_tid |= told.own != 0;
    waits->has_sched_switch |= told.role == ROLE_SWITCHES;
    // The idle task has tid 0, and a task in the last of its exit -1.
    if ((told.role == ROLE_SWITCHES || told.role == ROLE_LEAVES) && record->tid > 0)
        leave(waits, waiter, id, sample, &told);
    return told.role == ROLE_LEAVES || wake_or_resume(waits, id, sample, &told, err);
}

static void switch_out(struct waits *waits, struct waiter *waiter, const struct record *record)
{
    bool was_sampled = waiter->phase == WAITER_LEAVES || waiter->phase == WAITER_SWITCHED;
    bool has_state = waiter->phase == WAITER_SWITCHED;
    // After a loss, the sample may be that of an earlier switch.
    if (!was_sampled || waiter->losses != waits->losses) {
        begin_wait(waits, waiter, record);
        has_state = false;
    }
    if (!has_state && record->context_switch.preempted)
        waiter->wait.state = STATE_PREEMPTED;
    waiter->wait.start = record->time;
    waiter->phase = WAITER_IS_OUT;
    waits->has_preemptions |= waiter->wait.state == STATE_PREEMPTED;
}

bool waits_add_switch(struct waits *waits, const struct record *record, struct actor_ids ids,
                      struct error *err)
{
    if (record->time == TIME_UNKNOWN)
        return true;
    recording_times_cover(waits->rows.times, record->time, record->time);
    waits->has_switch_records = true;
    waits->is_cpu_wide |= record->context_switch.other_tid != -1;
    if (record->tid <= 0)
        return true;
    struct actor actor = {
        .machine = machines_of_record(&waits->core->machines, record, record->mode, err)};
    if (!actor.machine)
        return false;
    actor.thread = thread_find(&actor.machine->threads, record->tid);
    // Like perf, `context_switches` gives no ids to a thread that was never named, as in a later
    // part of --switch-output. It has them all the same once it has been sampled.
    const struct waiter *known = actor.thread ? thread_state_find(&waits->waiters, actor) : NULL;
    if (!actor.thread || (!ids.thread && !(known && known->was_sampled))) {
        waits->unnamed += record->context_switch.out;
        return true;
    }
    struct waiter *waiter = get_waiter(waits, actor, err);
    if (!waiter || has_exited(waiter))
        return waiter;
    if (!record->context_switch.out)
        return waiter->phase == WAITER_RUNS ||
               waits_end(waits, actor, waiter, record->time, false, err);
    if (!ids.thread && !catalog_actor(&waits->core->catalog, actor, &ids, err))
        return false;
    switch_out(waits, waiter, record);
    waiter->wait.thread_id = ids.thread;
    waiter->wait.comm_id = ids.comm;
    return true;
}

bool waits_add_task_change(struct waits *waits, const struct record *record, struct actor actor,
                           struct error *err)
{
    struct waiter *waiter = get_waiter(waits, actor, err);
    if (!waiter)
        return false;
    if (record->type == RECORD_EXIT) {
        mark_exited(waits, waiter, WAITER_EXITED);
    } else if (record->type == RECORD_COMM) { // a thread that calls exec takes its leader's tid
        if (has_exited(waiter) || has_not_run(waiter))
            waiter->phase = WAITER_RUNS;
    } else if (record->time && record->time != TIME_UNKNOWN) {
        waits->first_fork = min_u64(waits->first_fork, record->time);
        begin_wait(waits, waiter, record);
        waiter->wait.state = STATE_PREEMPTED;
        waiter->phase = WAITER_IS_NEW;
    }
    return true;
}
