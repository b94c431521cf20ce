#include "perfdata/time_queue.h"

static struct queued_record *node_at(const struct time_queue *queue, uint32_t number)
{
    return &queue->nodes.items[number - 1];
}

static bool comes_before(const struct run *a, const struct run *b)
{
    return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static bool start_run(struct time_queue *queue, uint32_t head, uint64_t time)
{
    struct run run = {time, queue->run_count++, head};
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
    if (!queue->free) {
        if (!vector_push(&queue->nodes, (struct queued_record){0}))
            return false;
        queue->free = (uint32_t)queue->nodes.count;
    }
    uint32_t number = queue->free;
    queue->latest_time = max_u64(queue->heap.count ? queue->latest_time : 0, record->time);
    if (LIKELY(queue->tail && node_at(queue, queue->tail)->record.time <= record->time))
        node_at(queue, queue->tail)->next = number;
    else if (!start_run(queue, number, record->time))
        return false;

    struct queued_record *node = node_at(queue, number);
    queue->free = node->next;
    queue->tail = number;
    *node = (struct queued_record){.record = *record};
    queue->held_bytes += sizeof *node;
    if (UNLIKELY(record->window->queued_records++ == 0)) {
        window_hold(record->window);
        queue->held_bytes += WINDOW_SIZE;
    }
    return true;
}

void time_queue_pop(struct time_queue *queue, struct raw_record *record)
{
    struct run run = queue->heap.items[0];
    uint32_t number = run.head;
    struct queued_record *node = node_at(queue, number);
    *record = node->record;
    if (LIKELY(node->next)) {
        run.head = node->next;
        run.time = node_at(queue, run.head)->record.time;
    } else {
        run = queue->heap.items[--queue->heap.count];
    }
    replace_first_run(queue, run);

    if (queue->tail == number)
        queue->tail = 0;
    node->next = queue->free;
    queue->free = number;
    queue->held_bytes -= sizeof *node;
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
    vector_free(&queue->nodes);
    vector_free(&queue->heap);
}
