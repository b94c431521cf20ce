#include "export/spans/spans.h"

void spans_init(struct spans *spans, struct export_core *core, struct recording_times *times,
                const struct late_samples *late)
{
    const char *arch = reader_recording(core->job->reader)->arch;
    *spans = (struct spans){.core = core, .architecture = architecture_from_name(arch)};
    span_rows_init(&spans->rows, core, times, late);
}

static void free_lists(struct thread_spans *thread)
{
    vector_free(&thread->nested.list);
    vector_free(&thread->custom.list);
}

void spans_deinit(struct spans *spans)
{
    span_rows_deinit(&spans->rows);
    vector_each (thread, &spans->all)
        free_lists(*thread);
    vector_free(&spans->all);
    hash_table_deinit(&spans->by_cpu);
    thread_states_deinit(&spans->threads);
    span_events_deinit(&spans->events);
}

static void drop_all(struct thread_spans *thread, enum span_miss why)
{
    open_spans_drop(&thread->nested, 0, why);
    open_spans_drop(&thread->custom, 0, why);
}

// Any thread may have run where records were lost.
static struct thread_spans *after_losses(const struct spans *spans, struct thread_spans *thread)
{
    if (UNLIKELY(thread && thread->losses != spans->losses)) {
        drop_all(thread, MISS_LOST);
        thread->losses = spans->losses;
    }
    return thread;
}

static struct thread_spans *get_thread(struct spans *spans, const struct resolved_sample *sample,
                                       struct error *err)
{
    const struct record *record = sample->record;
    uint64_t key = pack_u32(record->tid, record->cpu);
    struct thread_spans *thread = record->tid > 0
                                      ? thread_state_find(&spans->threads, sample->actor)
                                      : hash_table_pointer(&spans->by_cpu, key);
    if (LIKELY(thread))
        return after_losses(spans, thread);
    thread = record->tid > 0 ? thread_state_add(&spans->threads, sample->actor, sizeof *thread, err)
                             : arena_allocate(&spans->threads.memory, sizeof *thread);
    if (!thread || !vector_push(&spans->all, memset(thread, 0, sizeof *thread)) ||
        (record->tid <= 0 && !hash_table_add_pointer(&spans->by_cpu, key, thread)))
        return null_for_no_memory(err);
    thread->losses = spans->losses;
    return thread;
}

// A sample in one of its event's roles.
struct mark {
    const struct resolved_sample *sample;
    int64_t id, key;
    const struct span_role *role;
    struct thread_spans *thread;
    struct open_spans *open;
    bool is_user_function;
};

// True if it only repeats the start of the open call.
static bool starts_twin(const struct mark *mark)
{
    size_t index = open_spans_find_syscall(mark->open);
    if (index == NO_START)
        return false;
    struct open_span *call = &mark->open->list.items[index];
    if (call->pair != mark->role->pair && call->key == mark->key && !call->has_twin)
        return call->has_twin = true;
    open_spans_drop(mark->open, index, MISS_END);
    return false;
}

static bool start_span(struct spans *spans, const struct mark *mark, struct error *err)
{
    const struct resolved_sample *sample = mark->sample;
    struct span_pair *pair = mark->role->pair;
    struct open_span span = {.pair = pair,
                             .name = pair->name,
                             .key = mark->key,
                             .start = sample->record->time,
                             .sample_id = mark->id,
                             .thread_id = sample->ids.thread,
                             .path = sample->path,
                             .cpu = sample->record->cpu,
                             .symbol_id = sample->own.symbol_id,
                             .is_user_function = mark->is_user_function};
    // A mutex tells of its spinning, and again of its sleep.
    if (pair->kind == SPAN_LOCK && open_spans_find(mark->open, pair, mark->key) != NO_START)
        return true;
    if (pair->kind == SPAN_SYSCALL) {
        mark->thread->awaits_twin = false;
        if (starts_twin(mark))
            return true;
        if (mark->role->key.size)
            span.name = span_names_of_syscall(&spans->rows.names, sample, mark->key, pair->name);
    }
    if (mark->is_user_function)
        span.place = stack_place_of(sample, mark->role, spans->architecture);
    return (!spans->rows.names.failed && open_spans_push(mark->open, &span)) || fail_no_memory(err);
}

// A call may end under another number: sigreturn with -1, and exec with that of another ABI.
static size_t find_syscall(const struct mark *mark)
{
    size_t index = open_spans_find_syscall(mark->open);
    if (index == NO_START)
        return index;
    const struct open_span *call = &mark->open->list.items[index];
    bool fits = call->pair == mark->role->pair || call->has_twin;
    if (fits &&
        (call->key == mark->key || mark->key == -1 || strncmp(call->name, "execve", 6) == 0))
        return index;
    if (fits)
        open_spans_drop(mark->open, index, MISS_END);
    return NO_START;
}

static bool end_span(struct spans *spans, const struct mark *mark, struct error *err)
{
    const struct resolved_sample *sample = mark->sample;
    struct span_pair *pair = mark->role->pair;
    struct open_spans *open = mark->open;
    size_t index;
    if (pair->kind == SPAN_SYSCALL)
        index = find_syscall(mark);
    else if (mark->is_user_function)
        index = open_spans_find_call(open, pair,
                                     stack_place_of(sample, mark->role, spans->architecture),
                                     sample->own.symbol_id);
    else
        index = open_spans_find(open, pair, mark->key);
    if (index == NO_START) {
        pair->misses[MISS_START] += pair->kind != SPAN_SYSCALL || !mark->thread->awaits_twin;
        return true;
    }
    if (pair->kind != SPAN_CUSTOM)
        open_spans_drop(open, index + 1, MISS_END);
    struct open_span *span = &open->list.items[index];
    mark->thread->awaits_twin |= span->has_twin;
    struct span_end end = {sample->record->time, mark->id, .cpu = sample->record->cpu};
    if (!trace_field_number(&mark->role->result, payload_of(sample->record), &end.result))
        end.result = NO_RESULT;
    if (!span_rows_add(&spans->rows, span, end, err))
        return false;
    memmove(span, span + 1, (--open->list.count - index) * sizeof *span);
    return true;
}

static bool take_role(struct spans *spans, struct mark mark, struct error *err)
{
    const struct record *record = mark.sample->record;
    struct span_pair *pair = mark.role->pair;
    pair->is_thinned |= sample_is_thinned(record);
    if (UNLIKELY(pair->is_thinned)) {
        pair->misses[MISS_THINNED]++;
        return true;
    }
    bool has_key = trace_field_number(&mark.role->key, payload_of(record), &mark.key);
    if (UNLIKELY(record->time == TIME_UNKNOWN || (!has_key && !pair->name))) {
        pair->misses[MISS_UNREADABLE]++;
        drop_all(mark.thread, MISS_END);
        return true;
    }
    mark.open = pair->kind == SPAN_CUSTOM ? &mark.thread->custom : &mark.thread->nested;
    mark.is_user_function = pair->kind == SPAN_FUNCTION && mode_is_user(record->mode);
    return mark.role->is_end ? end_span(spans, &mark, err) : start_span(spans, &mark, err);
}

bool spans_take_sample(struct spans *spans, int64_t id, const struct resolved_sample *sample,
                       struct error *err)
{
    const struct record *record = sample->record;
    if (UNLIKELY(record->event->index >= spans->events.by_index.count) &&
        !span_events_decide(&spans->events, spans->core->job, &spans->rows.names, err))
        return false;
    const struct span_roles *roles = &spans->events.by_index.items[record->event->index];
    if (!roles->list.count)
        return true;
    struct thread_spans *thread = get_thread(spans, sample, err);
    if (!thread ||
        (spans->rows.moved.count && !span_rows_release(&spans->rows, record->cpu, false, err)))
        return false;
    thread->last_time = record->time;
    vector_each (role, &roles->list)
        if (!take_role(spans, (struct mark){sample, id, .role = role, .thread = thread}, err))
            return false;
    return true;
}

// What ran in the old program will not return.
static void drop_user_functions(struct open_spans *open)
{
    size_t kept = 0;
    vector_each (span, &open->list)
        if (span->is_user_function)
            span->pair->misses[MISS_END]++;
        else
            open->list.items[kept++] = *span;
    open->list.count = kept;
}

void spans_add_task_change(struct spans *spans, const struct record *record, struct actor actor)
{
    struct thread_spans *thread = after_losses(spans, thread_state_find(&spans->threads, actor));
    if (thread && record->type == RECORD_EXIT) {
        drop_all(thread, MISS_END);
        free_lists(thread);
    } else if (thread && record->type == RECORD_COMM) {
        drop_user_functions(&thread->nested);
    }
}

bool spans_add_loss(struct spans *spans, const struct record *record, struct error *err)
{
    spans->losses++;
    return span_rows_release(&spans->rows, record->cpu, true, err);
}

// A thread that calls exec goes on under its main thread's tid, and has no exit of its own.
static void drop_replaced_threads(struct spans *spans, struct machine *machine)
{
    vector_each (entry, &machine->threads.all) {
        const struct thread *leader = (*entry)->leader;
        struct thread_spans *thread =
            thread_state_find(&spans->threads, (struct actor){machine, *entry});
        if (thread && leader && leader != *entry && leader->process_comm &&
            leader->process_comm->from_exec && thread->last_time < leader->process_comm->since)
            drop_all(after_losses(spans, thread), MISS_END);
    }
}

static bool write_open_spans(struct spans *spans, const struct open_spans *open, uint64_t time,
                             struct error *err)
{
    vector_each (span, &open->list) {
        enum span_miss miss = span->pair->is_thinned ? MISS_THINNED
                              : span->may_be_over    ? MISS_END
                                                     : MISS_STILL_OPEN;
        span->pair->misses[miss]++;
        if (miss == MISS_STILL_OPEN &&
            !span_rows_add(&spans->rows, span, (struct span_end){time, 0, NO_RESULT, span->cpu},
                           err))
            return false;
    }
    return true;
}

bool spans_finish(struct spans *spans, struct error *err)
{
    // Also without a sample, a request for events that are not there is an error.
    if (!span_events_decide(&spans->events, spans->core->job, &spans->rows.names, err) ||
        !span_rows_release(&spans->rows, -1, false, err))
        return false;
    vector_each (machine, &spans->core->machines.all)
        drop_replaced_threads(spans, *machine);
    uint64_t end = end_of_open_rows(spans->rows.times);
    vector_each (thread, &spans->all)
        if (!write_open_spans(spans, &after_losses(spans, *thread)->nested, end, err) ||
            !write_open_spans(spans, &(*thread)->custom, end, err))
            return false;
    span_events_report(&spans->events, spans->core->diagnostics);
    return span_rows_finish(&spans->rows, spans->core->diagnostics, err);
}
