// A database's spans in memory, at 32 bytes each.
#pragma once

#include "base/containers/string_pool.h"
#include "base/containers/tuple_table.h"
#include "base/text.h"
#include "store/store.h"

enum span_state {
    SPAN_STATE_OK,
    SPAN_STATE_FAILED, // its result is a negated errno
    SPAN_STATE_OPEN,
};

struct listed_span {
    int64_t start, duration;
    uint32_t thread, path, sample; // ids; the sample is its start's
    uint32_t name : 30;            // a number of the list's `names`; 0 if no span has this id
    uint32_t state : 2;
};

// All zeros is an empty one, and it needs a deinit even after a failure.
struct span_list {
    struct listed_span *items; // by id
    size_t count, thread_count;
    struct tuple_table names; // a kind and a name, as words
    struct string_pool texts;
};

// Some of them, as in span_choice.h. All zeros is an empty one, and it needs a deinit even after a
// failure.
struct span_choice {
    int64_t *floors; // by the number of its name: what a span must last longer than
    struct text sql; // the same, as a condition on `kind`, `name` and `duration`
};

// `who` needs them, as in store_require.
bool span_list_load(struct span_list *list, const struct store *store, const char *dashes,
                    const char *who, struct error *err);
void span_list_deinit(struct span_list *list);

// The nearest rank, from 1: that many of `count` are the least part that is `percent` of them.
// `percent` is in billionths.
uint64_t percentile_rank(uint64_t count, int64_t percent);
