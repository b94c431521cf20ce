// Holds records back and gives them out by time, equal times in the order of their arrival.
//
// perf copies one CPU's buffer after another, so records arrive as a few long ascending runs. Each
// run is a linked list, and a heap orders their heads: a record costs O(log runs), and nothing is
// ever sorted or moved. All zeros is an empty queue.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vector.h"
#include "perfdata/container/window.h"
#include "perfdata/format.h"

struct run {
    uint64_t time;   // of its head
    uint64_t serial; // breaks ties
    struct queued_record *head;
};

struct time_queue {
    VECTOR(struct run) heap;
    struct queued_record *newest; // while it is queued
    uint64_t run_count;
    uint64_t latest_time;      // of those queued, but for TIME_LAST
    size_t held_bytes;         // in blocks and windows
    struct window *given_last; // a window that only the record given out last still needs

    struct block *filling, *free_blocks;
    size_t room; // in the block being filled
    struct arena blocks;
};

// Holds the record's window. False when memory runs out.
bool time_queue_push(struct time_queue *queue, const struct raw_record *record);

static inline bool time_queue_has_due(const struct time_queue *queue, uint64_t limit)
{
    return queue->heap.count && queue->heap.items[0].time <= limit;
}

// The queue must not be empty. The record is valid until the next pop.
void time_queue_pop(struct time_queue *queue, struct raw_record *record);

void time_queue_deinit(struct time_queue *queue);
