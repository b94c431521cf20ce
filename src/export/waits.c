#include "export/waits.h"

enum column {
    ID,
    THREAD_ID,
    START_TIME,
    READY_TIME,
    END_TIME,
    STATE,
    OPEN,
    CALL_PATH_ID,
    SAMPLE_ID,
    WAKER_SAMPLE_ID,
    COMM_ID,
    CPU,
};

static void make_null_if(struct cell *cell, int64_t absent)
{
    if (cell->integer == absent)
        cell->type = CELL_NULL;
}

static void spell_out(struct cell *cells)
{
    make_null_if(&cells[READY_TIME], (int64_t)TIME_UNKNOWN);
    make_null_if(&cells[SAMPLE_ID], 0);
    make_null_if(&cells[WAKER_SAMPLE_ID], 0);
    struct cell *state = &cells[STATE];
    state->type = CELL_TEXT;
    state->bytes = wait_state_name((enum wait_state)state->integer);
    state->length = strlen(state->bytes);
}

void waits_init(struct waits *waits, struct export_core *core)
{
    *waits = (struct waits){.core = core, .rows = core_batch(core, TABLE_WAITS)};
    waits->rows.spell_out = spell_out;
}

void waits_deinit(struct waits *waits)
{
    row_batch_deinit(&waits->rows);
    sched_events_deinit(&waits->events);
    vector_free(&waits->waiters);
    vector_free(&waits->early_exits);
    hash_table_deinit(&waits->by_kernel_tid);
}

static struct waiter *get_waiter(struct waits *waits, uint32_t thread_id, struct error *err)
{
    while (waits->waiters.count <= thread_id)
        if (!vector_push(&waits->waiters, (struct waiter){0})) {
            fail_no_memory(err);
            return NULL;
        }
    return &waits->waiters.items[thread_id];
}

// 0 if the thread has no id yet.
static uint32_t id_of(const struct waits *waits, struct thread_index index)
{
    const struct catalog *catalog = &waits->core->catalog;
    return index.machine < catalog->by_machine.count
               ? id_at(&catalog->by_machine.items[index.machine].thread_ids, index.thread)
               : 0;
}

static uint32_t id_of_tid(const struct waits *waits, const struct machine *machine, int32_t tid)
{
    const struct thread *thread = thread_find(&machine->threads, tid);
    return thread ? id_of(waits, (struct thread_index){machine->index, thread->index}) : 0;
}

static bool has_exited(const struct waiter *waiter)
{
    return waiter->phase == WAITER_EXITED || waiter->phase == WAITER_DEAD;
}

static bool is_waiting(const struct waiter *waiter)
{
    return waiter->phase == WAITER_SWITCHED || waiter->phase == WAITER_IS_OUT;
}

// The thread that a payload names, or NULL unless it waits.
static struct waiter *find_named(struct waits *waits, const struct machine *machine, int32_t tid)
{
    uint64_t id = waits->by_kernel_tid.count
                      ? hash_table_number(&waits->by_kernel_tid, pack_u32(machine->index, tid))
                      : id_of_tid(waits, machine, tid);
    struct waiter *waiter = id < waits->waiters.count ? &waits->waiters.items[id] : NULL;
    return waiter && is_waiting(waiter) ? waiter : NULL;
}

static bool remember_tid(struct waits *waits, const struct resolved_sample *sample, int32_t tid,
                         struct error *err)
{
    uint64_t key = pack_u32(sample->actor.machine->index, tid);
    struct hash_slot *slot = hash_table_find(&waits->by_kernel_tid, key);
    if (slot)
        slot->number = sample->ids.thread;
    return slot || hash_table_add_number(&waits->by_kernel_tid, key, sample->ids.thread) ||
           fail_no_memory(err);
}

static void begin_wait(struct waits *waits, struct waiter *waiter, const struct record *record)
{
    waits->unended += is_waiting(waiter);
    *waiter = (struct waiter){
        .cpu = record->cpu, .start = record->time, .ready = TIME_UNKNOWN, .losses = waits->losses};
}

static bool end_wait(struct waits *waits, struct waiter *waiter, uint64_t time, bool open,
                     struct error *err)
{
    waiter->phase = WAITER_RUNS;
    waits->doubtful += waiter->losses != waits->losses;
    // A thread can be woken on its way out, and the clocks of two CPUs can disagree.
    uint64_t end = max_u64(time, waiter->start), ready = waiter->ready;
    if (ready != TIME_UNKNOWN)
        ready = min_u64(max_u64(ready, waiter->start), end);
    int64_t id = (int64_t)++waits->count;
    return ADD_ROW(&waits->rows, err, id, waiter - waits->waiters.items, waiter->start, ready, end,
                   waiter->state, open, waiter->path, waiter->sample_id, waiter->waker_sample_id,
                   waiter->comm_id, waiter->cpu);
}

static void mark_exited(struct waits *waits, struct waiter *waiter, enum waiter_phase phase)
{
    waits->unended += is_waiting(waiter);
    waiter->phase = phase;
}

static void wake(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                 const struct sched_sample *told)
{
    struct waiter *waiter = find_named(waits, sample->actor.machine, told->subject);
    if (!waiter || waiter->state == STATE_PREEMPTED || waiter->ready != TIME_UNKNOWN)
        return;
    waiter->ready = sample->record->time;
    // The idle task wakes nobody of its own accord.
    if (!told->in_interrupt && sample->record->tid)
        waiter->waker_sample_id = id;
}

static bool leave(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                  const struct sched_sample *told, struct error *err)
{
    struct waiter *waiter = get_waiter(waits, sample->ids.thread, err);
    if (!waiter)
        return false;
    if (told->state == STATE_DEAD)
        mark_exited(waits, waiter, WAITER_DEAD);
    else if (waiter->phase == WAITER_DEAD && told->role == ROLE_SWITCHES)
        waiter->phase = WAITER_RUNS;
    if (has_exited(waiter))
        return true;
    // With both events, the sample of context-switches follows that of sched_switch.
    bool is_second = told->role == ROLE_LEAVES && waiter->phase == WAITER_SWITCHED;
    if (!is_second) {
        begin_wait(waits, waiter, sample->record);
        waiter->phase = told->role == ROLE_SWITCHES ? WAITER_SWITCHED : WAITER_LEAVES;
        waiter->state = told->state;
        waiter->comm_id = sample->ids.comm;
    }
    if (!is_second || (!waiter->path && sample->stack.path)) {
        waiter->path = sample->stack.path;
        waiter->sample_id = id;
    }
    return told->role != ROLE_SWITCHES || remember_tid(waits, sample, told->subject, err);
}

bool waits_add_sched_sample(struct waits *waits, int64_t id, const struct resolved_sample *sample,
                            struct error *err)
{
    const struct record *record = sample->record;
    struct sched_sample told;
    if (!sched_events_read(&waits->events, waits->core->job->reader, record, &told, err))
        return false;
    if (told.role == ROLE_NONE || record->time == TIME_UNKNOWN)
        return true;
    if (told.role == ROLE_WAKES) {
        wake(waits, id, sample, &told);
        return true;
    }
    // The idle task has tid 0, and a task in the last of its exit -1.
    if (record->tid > 0 && !leave(waits, id, sample, &told, err))
        return false;
    struct waiter *next =
        told.role == ROLE_SWITCHES ? find_named(waits, sample->actor.machine, told.next) : NULL;
    return !next || next->phase != WAITER_SWITCHED ||
           end_wait(waits, next, record->time, false, err);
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
        waiter->state = STATE_PREEMPTED;
    waiter->start = record->time;
    waiter->phase = WAITER_IS_OUT;
    waits->has_preemptions |= waiter->state == STATE_PREEMPTED;
}

// Like perf, `context_switches` gives no ids to a thread that was never named, as in a later part
// of --switch-output. It has them all the same once it has been sampled.
static bool find_unnamed(struct waits *waits, const struct record *record, struct actor_ids *ids,
                         struct error *err)
{
    struct machine *machine = machines_of_record(&waits->core->machines, record, record->mode, err);
    if (!machine || !id_of_tid(waits, machine, record->tid))
        return machine;
    struct actor actor = {machine, thread_find(&machine->threads, record->tid)};
    return catalog_actor(&waits->core->catalog, actor, ids, err);
}

bool waits_add_switch(struct waits *waits, const struct record *record, struct actor_ids ids,
                      struct error *err)
{
    if (record->time == TIME_UNKNOWN)
        return true;
    waits->last_time = max_u64(waits->last_time, record->time);
    waits->has_switch_records = true;
    if (record->tid <= 0)
        return true;
    if (!ids.thread && !find_unnamed(waits, record, &ids, err))
        return false;
    if (!ids.thread) {
        waits->unnamed += record->context_switch.out;
        return true;
    }
    struct waiter *waiter = get_waiter(waits, ids.thread, err);
    if (!waiter || has_exited(waiter))
        return waiter;
    if (record->context_switch.out) {
        switch_out(waits, waiter, record);
        waiter->comm_id = ids.comm;
        return true;
    }
    return waiter->phase == WAITER_RUNS || end_wait(waits, waiter, record->time, false, err);
}

bool waits_add_side_band(struct waits *waits, const struct record *record, struct error *err)
{
    if (record->time != TIME_UNKNOWN)
        waits->last_time = max_u64(waits->last_time, record->time);
    waits->losses += record->type == RECORD_LOST;
    bool exits = record->type == RECORD_EXIT;
    if (!exits && !(record->type == RECORD_COMM && record->comm.exec))
        return true;
    struct machine *machine = machines_of_record(&waits->core->machines, record, record->mode, err);
    if (!machine)
        return false;
    const struct thread *thread =
        thread_find(&machine->threads, exits ? record->task.tid : record->comm.tid);
    if (!thread)
        return true;
    struct thread_index index = {machine->index, thread->index};
    uint32_t id = id_of(waits, index);
    if (!id)
        return !exits || vector_push(&waits->early_exits, index) || fail_no_memory(err);
    struct waiter *waiter = get_waiter(waits, id, err);
    if (!waiter)
        return false;
    if (exits)
        mark_exited(waits, waiter, WAITER_EXITED);
    else if (has_exited(waiter)) // a thread that calls exec takes its leader's tid
        waiter->phase = WAITER_RUNS;
    return true;
}

// Where sched_switch comes from some processes only, it misses most of their returns to a CPU. A
// recording of all misses a few too, while perf starts and stops on one CPU after another.
static bool misses_returns(const struct waits *waits)
{
    return !waits->has_switch_records && !waits->losses && waits->unended > waits->count / 10;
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
    if (waits->doubtful)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "lost records", waits->doubtful,
                        "Records were lost during these waits, so their threads may have run "
                        "meanwhile. Record with a larger buffer (-m).");
    const char *release = reader_recording(waits->core->job->reader)->os_release;
    if (waits->count && waits->has_switch_records && !waits->has_preemptions &&
        !waits->by_kernel_tid.count && release && strverscmp(release, "4.17") < 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS, "preemptions", waits->count,
                        "Before Linux 4.17, switch records do not mark a preemption, so it counts "
                        "as blocked. Record with -e sched:sched_switch too.");
}

bool waits_finish(struct waits *waits, uint64_t last_sample_time, struct error *err)
{
    uint64_t end = max_u64(waits->last_time, last_sample_time);
    vector_each (index, &waits->early_exits)
        if (id_of(waits, *index) < waits->waiters.count)
            waits->waiters.items[id_of(waits, *index)].phase = WAITER_EXITED;
    bool is_partial = misses_returns(waits);
    vector_each (waiter, &waits->waiters) {
        if (is_waiting(waiter) && is_partial)
            waits->unended++;
        else if (is_waiting(waiter) && !end_wait(waits, waiter, end, true, err))
            return false;
    }
    report_doubts(waits, is_partial);
    return row_batch_finish(&waits->rows, err);
}
