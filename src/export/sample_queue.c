#include "export/sample_queue.h"

// A block is worth waking a thread for, and stays in the cache.
enum {
    BLOCK_SAMPLES = 4096,
    BLOCK_FRAMES = 1 << 16,
};

// A path's tally is two cache misses away. Each is asked for this many samples before the next.
enum {
    TALLY_LEAD = 16,
};

bool sample_queue_init(struct sample_queue *queue, struct export_core *core, struct error *err)
{
    *queue = (struct sample_queue){.workers = core->job->workers,
                                   .counted = &core->counted,
                                   .paths = calloc(STACK_SLOTS, sizeof *queue->paths),
                                   .rows = {.sink = core->job->sink, .table = TABLE_SAMPLES}};
    return queue->paths || fail_no_memory(err);
}

static void block_deinit(struct sample_block *block)
{
    vector_free(&block->samples);
    vector_free(&block->frames);
    vector_free(&block->rare);
}

void sample_queue_deinit(struct sample_queue *queue)
{
    task_abandon(&queue->task);
    block_deinit(&queue->filling);
    block_deinit(&queue->taken);
    free(queue->paths);
    vector_free(&queue->first_tallies);
    row_batch_deinit(&queue->rows);
    *queue = (struct sample_queue){0};
}

static bool find_path(struct sample_queue *queue, struct queued_sample *sample,
                      const uint32_t *frames, struct error *err)
{
    uint32_t *kept = &queue->paths[sample->path];
    if (sample->frame_count)
        *kept = call_tree_add(&queue->counted->tree, frames, sample->frame_count, err);
    sample->path = *kept;
    return *kept || !sample->frame_count;
}

static bool find_paths(struct sample_queue *queue, struct sample_block *block, struct error *err)
{
    struct queued_sample *end = block->samples.items + block->samples.count;
    const uint32_t *frames = block->frames.items;
    for (struct queued_sample *sample = block->samples.items; sample < end; sample++) {
        if (end - sample > TALLY_LEAD)
            prefetch(&queue->paths[sample[TALLY_LEAD].path]);
        if (!find_path(queue, sample, frames, err))
            return false;
        frames += sample->frame_count;
    }
    return true;
}

static bool count_sample(struct sample_queue *queue, const struct queued_sample *sample,
                         struct error *err)
{
    struct tallies *tallies = sample->path ? &queue->counted->by_path : &queue->counted->chainless;
    uint32_t *first = &queue->first_tallies.items[sample->path], tally = *first;
    if (!sample->path)
        tally = tallies_find(tallies, sample->event_id, sample->symbol_id, err);
    else if (!tally)
        tally = *first = tallies_add(tallies, sample->event_id, sample->path, err);
    else if (tallies->list.items[tally - 1].series != sample->event_id)
        tally = tallies_find(tallies, sample->event_id, sample->path, err);
    if (tally)
        tallies_count(tallies, tally, (struct cost){1, sample->period});
    return tally;
}

static bool write_sample(struct sample_queue *queue, const struct queued_sample *sample,
                         const struct rare_columns *rare, struct error *err)
{
    int64_t id = ++queue->last_id;
    return ADD_ROW(&queue->rows, err, id, sample->event_id, sample->ids.machine, sample->ids.thread,
                   sample->ids.comm, sample->dso_id, sample->symbol_id, sample->symbol_offset,
                   sample->ip, sample->time, sample->cpu, rare->target.dso_id,
                   rare->target.symbol_id, rare->target.symbol_offset, rare->address,
                   sample->period, rare->weight, rare->transaction, rare->data_source, 0, 0,
                   sample->path, 0, 0, 0);
}

static bool count_and_write(struct sample_queue *queue, const struct sample_block *block,
                            struct error *err)
{
    static const struct rare_columns none = {.data_source = DATA_SOURCE_NONE};
    vector_each (sample, &block->samples)
        while (queue->first_tallies.count <= sample->path)
            if (!vector_push(&queue->first_tallies, 0))
                return fail_no_memory(err);
    const uint32_t *firsts = queue->first_tallies.items;
    const struct queued_sample *end = block->samples.items + block->samples.count;
    const struct rare_columns *rare = block->rare.items;
    vector_each (sample, &block->samples) {
        if (end - sample > 2 * TALLY_LEAD) {
            prefetch(&firsts[sample[2 * TALLY_LEAD].path]);
            if (firsts[sample[TALLY_LEAD].path])
                prefetch(&queue->counted->by_path.list.items[firsts[sample[TALLY_LEAD].path] - 1]);
        }
        if (!count_sample(queue, sample, err) ||
            !write_sample(queue, sample, sample->has_rare_columns ? rare++ : &none, err))
            return false;
    }
    return true;
}

static void take_block(void *argument)
{
    struct sample_queue *queue = argument;
    struct sample_block *block = &queue->taken;
    if (queue->is_prompt || find_paths(queue, block, &queue->error))
        count_and_write(queue, block, &queue->error);
    block->samples.count = block->frames.count = block->rare.count = 0;
}

static bool hand_over(struct sample_queue *queue, struct error *err)
{
    if (!task_succeeds(&queue->task, &queue->error, err))
        return false;
    if (!queue->filling.samples.count)
        return true;
    struct sample_block empty = queue->taken;
    queue->taken = queue->filling;
    queue->filling = empty;
    task_start(&queue->task, queue->workers, take_block, queue);
    return true;
}

static bool drain(struct sample_queue *queue, struct error *err)
{
    return hand_over(queue, err) && task_succeeds(&queue->task, &queue->error, err);
}

bool sample_queue_give_paths(struct sample_queue *queue, struct error *err)
{
    if (!queue->is_prompt)
        queue->is_prompt = drain(queue, err);
    return queue->is_prompt;
}

bool sample_queue_add(struct sample_queue *queue, struct resolved_sample *sample,
                      const struct rare_columns *rare, struct error *err)
{
    struct sample_block *block = &queue->filling;
    struct frame_list frames = sample->new_frames;
    if (!vector_reserve(&block->samples, block->samples.count + 1) ||
        (rare && !vector_push(&block->rare, *rare)))
        return fail_no_memory(err);
    const struct record *record = sample->record;
    struct queued_sample *queued = &block->samples.items[block->samples.count++];
    *queued = (struct queued_sample){.ip = record->sample.ip,
                                     .time = record->time,
                                     .period = record->sample.period,
                                     .symbol_offset = sample->own.symbol_offset,
                                     .event_id = sample->event_id,
                                     .dso_id = sample->own.dso_id,
                                     .symbol_id = sample->own.symbol_id,
                                     .ids = sample->ids,
                                     .cpu = record->cpu,
                                     .path = sample->stack.slot,
                                     .frame_count = (uint32_t)frames.count,
                                     .has_rare_columns = rare};
    if (queue->is_prompt) {
        if (!find_path(queue, queued, frames.items, err))
            return false;
        sample->path = queued->path;
    } else if (!vector_append(&block->frames, frames.items, frames.count)) {
        return fail_no_memory(err);
    }
    return (block->samples.count < BLOCK_SAMPLES && block->frames.count < BLOCK_FRAMES) ||
           hand_over(queue, err);
}

bool sample_queue_finish(struct sample_queue *queue, struct error *err)
{
    bool ok = drain(queue, err) && row_batch_finish(&queue->rows, err);
    sample_queue_deinit(queue);
    return ok;
}
