#include "unwind/probed_returns.h"

#include <stdlib.h>

enum {
    MOST_OPEN_CALLS = 256, // the kernel probes the returns of 64
};

struct probed_calls *probed_returns_of(const struct probed_returns *returns, int32_t tid)
{
    return hash_table_pointer(&returns->by_thread, (uint32_t)tid);
}

bool probed_returns_add(struct probed_returns *returns, int32_t tid, struct probed_return call)
{
    struct probed_calls *calls = probed_returns_of(returns, tid);
    if (!calls) {
        calls = calloc(1, sizeof *calls);
        if (!calls || !hash_table_add_pointer(&returns->by_thread, (uint32_t)tid, calls)) {
            free(calls);
            return false;
        }
    }
    probed_calls_end(calls, call.cfa);
    return calls->list.count == MOST_OPEN_CALLS || vector_push(&calls->list, call);
}

void probed_calls_end(struct probed_calls *calls, uint64_t sp)
{
    while (calls && calls->list.count && calls->list.items[calls->list.count - 1].cfa <= sp)
        calls->list.count--;
}

const struct probed_return *probed_calls_find(const struct probed_calls *calls, uint64_t cfa)
{
    for (size_t i = calls ? calls->list.count : 0; i--;)
        if (calls->list.items[i].cfa == cfa)
            return &calls->list.items[i];
    return NULL;
}

void probed_returns_deinit(struct probed_returns *returns)
{
    for (size_t i = 0; i < returns->by_thread.capacity; i++) {
        struct probed_calls *calls = returns->by_thread.slots[i].pointer;
        if (calls)
            vector_free(&calls->list);
        free(calls);
    }
    hash_table_deinit(&returns->by_thread);
    *returns = (struct probed_returns){0};
}
