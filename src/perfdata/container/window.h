// The buffers that input is read or decompressed into, and in which records are parsed in place.
//
// A window is small enough to stay in cache between the read and the parse, and the one freed last
// is used first, so a long recording goes through the same few and causes no page faults. All
// windows of a pool belong to one thread at a time. All zeros is an empty pool.
#pragma once

#include "base/compiler.h"

enum {
    WINDOW_SIZE = 256 * 1024, // several times the largest record
};

struct window {
    struct window_pool *pool;
    struct window *next_free;
    uint32_t holders;
    uint32_t queued_records; // kept by the time queue
    uint64_t last_batch;     // kept by the batches, each of which holds a window once
    _Alignas(uint64_t) unsigned char bytes[WINDOW_SIZE];
};

struct window_pool {
    struct window *free;
};

// Returns a window with one holder, or NULL when memory runs out.
struct window *window_take(struct window_pool *pool);
// Takes NULL too.
void window_release(struct window *window);

static inline void window_hold(struct window *window)
{
    window->holders++;
}

// Every window must have been released.
void window_pool_deinit(struct window_pool *pool);
