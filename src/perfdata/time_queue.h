// Holds records back and gives them out by time, equal times in the order of their arrival.
//
// perf copies one CPU's buffer after another, so records arrive as a few long ascending runs. Each
// run is a linked list, and a heap orders their heads: a record costs O(log runs), and nothing is
// ever sorted or moved. All zeros is an empty queue.
#pragma once

#include "base/vector.h"
#include "perfdata/format.h"
#include "perfdata/window.h"

struct queued_record {
    struct raw_record record;
    uint32_t next; // in its run or in the free list, counted from 1; 0 ends either
};

struct run {
    uint64_t time;   // of its head
    uint64_t serial; // breaks ties
    uint32_t head;
};

struct time_queue {
    VECTOR(struct queued_record) nodes;
    VECTOR(struct run) heap;
    uint32_t free, tail; // the tail is the newest record, while it is queued
    uint64_t run_count;
    uint64_t latest_time;      // of those queued
    size_t held_bytes;         // in records' nodes and in their windows
    struct window *given_last; // a window that only the record given out last still needs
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
