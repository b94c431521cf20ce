#include "perfdata/time_queue.h"

// Nodes are given out and taken back by the block, which keeps a run's nodes next to each other. A
// free list of single nodes ends up shuffled, and costs two cache misses a record.
enum {
    BLOCK_NODES = 128,
};

struct queued_record {
    struct raw_record record;
    struct queued_record *next; // in its run
    struct block *block;
};

struct block {
    struct block *next_free;
    size_t popped;
    struct queued_record nodes[BLOCK_NODES];
};

static NOT_INLINED bool take_block(struct time_queue *queue)
{
    struct block *block = queue->free_blocks;
    if (!block && !(block = arena_allocate(&queue->blocks, sizeof *block)))
        return false;
    queue->free_blocks = block->next_free;
    queue->filling = block;
    queue->room = BLOCK_NODES;
    queue->held_bytes += sizeof *block;
    return true;
}

static struct queued_record *take_node(struct time_queue *queue)
{
    if (UNLIKELY(!queue->room) && !take_block(queue))
        return NULL;
    struct queued_record *node = &queue->filling->nodes[BLOCK_NODES - queue->room--];
    node->block = queue->filling;
    node->next = NULL;
    return node;
}

static void give_back_node(struct time_queue *queue, const struct queued_record *node)
{
    struct block *block = node->block;
    if (UNLIKELY(++block->popped == BLOCK_NODES)) {
        block->popped = 0;
        block->next_free = queue->free_blocks;
        queue->free_blocks = block;
        queue->held_bytes -= sizeof *block;
    }
}

static bool comes_before(const struct run *a, const struct run *b)
{
    return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static NOT_INLINED bool start_run(struct time_queue *queue, struct queued_record *head)
{
    struct run run = {head->record.time, queue->run_count++, head};
    if (!vector_push(&queue->heap, run))
        return false;
    struct run *heap = queue->heap.items;
    size_t at = queue->heap.count - 1;
    for (; at && comes_before(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = run;
    return true;
}

static void replace_first_run(struct time_queue *queue, struct run run)
{
    struct run *heap = queue->heap.items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->heap.count; at = child) {
        if (child + 1 < queue->heap.count && comes_before(&heap[child + 1], &heap[child]))
            child++;
        if (!comes_before(&heap[child], &run))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

bool time_queue_push(struct time_queue *queue, const struct raw_record *record)
{
    struct queued_record *node = take_node(queue);
    if (!node)
        return false;
    node->record = *record;
    if (LIKELY(record->time != TIME_LAST))
        queue->latest_time = max_u64(queue->heap.count ? queue->latest_time : 0, record->time);
    if (LIKELY(queue->newest && queue->newest->record.time <= record->time))
        queue->newest->next = node;
    else if (!start_run(queue, node))
        return false;
    queue->newest = node;
    if (UNLIKELY(record->window->queued_records++ == 0)) {
        window_hold(record->window);
        queue->held_bytes += WINDOW_SIZE;
    }
    return true;
}

void time_queue_pop(struct time_queue *queue, struct raw_record *record)
{
    struct run run = queue->heap.items[0];
    const struct queued_record *node = run.head;
    *record = node->record;
    if (LIKELY(node->next)) {
        run.head = node->next;
        run.time = run.head->record.time;
    } else {
        run = queue->heap.items[--queue->heap.count];
    }
    replace_first_run(queue, run);

    if (queue->newest == node)
        queue->newest = NULL;
    give_back_node(queue, node);
    if (UNLIKELY(--record->window->queued_records == 0)) {
        window_release(queue->given_last);
        queue->given_last = record->window;
        queue->held_bytes -= WINDOW_SIZE;
    }
}

void time_queue_deinit(struct time_queue *queue)
{
    for (struct raw_record record; queue->heap.count;)
        time_queue_pop(queue, &record);
    window_release(queue->given_last);
    arena_deinit(&queue->blocks);
    vector_free(&queue->heap);
}
