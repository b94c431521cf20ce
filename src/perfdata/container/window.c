#include "perfdata/container/window.h"

#include <stdlib.h>

struct window *window_take(struct window_pool *pool)
{
    struct window *window = pool->free;
    if (window)
        pool->free = window->next_free;
    else if (!(window = malloc(sizeof *window)))
        return NULL;
    window->pool = pool;
    window->holders = 1;
    window->queued_records = 0;
    window->last_batch = 0;
    return window;
}

void window_release(struct window *window)
{
    if (window && --window->holders == 0) {
        window->next_free = window->pool->free;
        window->pool->free = window;
    }
}

void window_pool_deinit(struct window_pool *pool)
{
    while (pool->free) {
        struct window *window = pool->free;
        pool->free = window->next_free;
        free(window);
    }
}
