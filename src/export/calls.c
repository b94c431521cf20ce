#include "export/calls.h"

enum {
    NO_CALL_SEEN = 1,
    NO_RETURN_SEEN = 2,
};

struct call_sample {
    int64_t id;
    uint32_t thread_id, comm_id, path;
    uint64_t time;
    uint64_t duration; // 0 unless the event is a clock
};

struct open_call {
    int64_t id, first_sample; // the id is 0 for [skipped]
    uint64_t start;
    uint32_t path, flags;
};

struct thread_calls {
    VECTOR(struct open_call) open; // outermost first, so their paths ascend
    struct call_sample last;
};

void calls_init(struct calls *calls, struct export_core *core)
{
    *calls = (struct calls){.stacks = &core->stacks,
                            .tree = &core->counted.tree,
                            .rows = core_batch(core, TABLE_CALLS)};
}

static struct thread_calls *find_thread(struct calls *calls, uint32_t thread_id)
{
    while (calls->threads.count <= thread_id)
        if (!vector_push(&calls->threads, NULL))
            return NULL;
    struct thread_calls **thread = &calls->threads.items[thread_id];
    if (!*thread)
        *thread = calloc(1, sizeof **thread);
    return *thread;
}

// Ends all but the `kept` outermost calls, with the thread's last sample.
static bool end_calls(struct calls *calls, struct thread_calls *thread, size_t kept, uint64_t time,
                      uint32_t flags, struct error *err)
{
    while (thread->open.count > kept) {
        const struct open_call *call = &thread->open.items[--thread->open.count];
        int64_t parent_id = thread->open.count ? call[-1].id : 0;
        if (call->id &&
            !ADD_ROW(&calls->rows, err, call->id, thread->last.thread_id, thread->last.comm_id,
                     call->path, call->start, time, 0, call->first_sample, thread->last.id,
                     calls->tree->nodes.items[call->path].parent, call->flags | flags, parent_id, 0,
                     0))
            return false;
    }
    return true;
}

// Sets *shared to how many open calls go on in `path`, and lists its other nodes, innermost first.
static bool compare_paths(struct calls *calls, const struct thread_calls *thread, uint32_t path,
                          size_t *shared)
{
    calls->entered.count = 0;
    for (; path != ROOT_PATH; path = calls->tree->nodes.items[path].parent) {
        while (*shared && thread->open.items[*shared - 1].path > path)
            --*shared;
        if (*shared && thread->open.items[*shared - 1].path == path)
            return true;
        if (!vector_push(&calls->entered, path))
            return false;
    }
    *shared = 0;
    return true;
}

static bool add_sample(struct calls *calls, const struct call_sample *sample, struct error *err)
{
    struct thread_calls *thread = find_thread(calls, sample->thread_id);
    if (!thread)
        return fail_no_memory(err);
    const struct call_sample *last = &thread->last;
    size_t shared = last->comm_id == sample->comm_id ? thread->open.count : 0; // exec ends all
    if (!compare_paths(calls, thread, sample->path, &shared))
        return fail_no_memory(err);

    uint64_t time = max_u64(sample->time, last->time); // a late sample must not turn time back
    uint64_t end =
        last->duration ? min_u64(time, add_saturating(last->time, last->duration)) : time;
    if (!end_calls(calls, thread, shared, end, 0, err))
        return false;
    while (calls->entered.count) {
        uint32_t path = calls->entered.items[--calls->entered.count];
        bool is_gap = calls->tree->nodes.items[path].frame == calls->stacks->skipped;
        struct open_call call = {.id = is_gap ? 0 : ++calls->last_id,
                                 .first_sample = sample->id,
                                 .start = time,
                                 .path = path,
                                 .flags = last->id ? 0 : NO_CALL_SEEN};
        if (!vector_push(&thread->open, call))
            return fail_no_memory(err);
    }
    thread->last = *sample;
    thread->last.time = time;
    return true;
}

bool calls_add_sample(struct calls *calls, int64_t id, const struct resolved_sample *sample,
                      struct error *err)
{
    const struct record *record = sample->record;
    const struct event *event = record->event;
    bool is_clock = event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
    struct call_sample added = {.id = id,
                                .thread_id = sample->ids.thread,
                                .comm_id = sample->ids.comm,
                                .path = sample->path,
                                .time = record->time == TIME_UNKNOWN ? 0 : record->time,
                                .duration = is_clock ? record->sample.period : 0};
    return !added.path || add_sample(calls, &added, err);
}

bool calls_finish(struct calls *calls, struct error *err)
{
    vector_each (entry, &calls->threads) {
        struct thread_calls *thread = *entry;
        if (thread && !end_calls(calls, thread, 0, thread->last.time + thread->last.duration,
                                 NO_RETURN_SEEN, err))
            return false;
    }
    return row_batch_finish(&calls->rows, err);
}

void calls_deinit(struct calls *calls)
{
    vector_each (thread, &calls->threads) {
        if (*thread)
            vector_free(&(*thread)->open);
        free(*thread);
    }
    vector_free(&calls->threads);
    vector_free(&calls->entered);
    row_batch_deinit(&calls->rows);
}
