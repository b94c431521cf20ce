// Tells which spans a thread was in at a time, so that the page can do as --during does.
//
// A nest is the open spans: those of an outer nest, and one more. Of a span it keeps only a mark,
// which tells its name and how many of that name's percentiles it reaches. So nests are few,
// however many spans there are.
#pragma once

#include "base/containers/sort.h"
#include "base/containers/tuple_table.h"
#include "query/select/selection.h"

enum {
    SPAN_PERCENTILES = 3,
    SPAN_GRADES = SPAN_PERCENTILES + 1,
};

struct span_name {
    const char *kind, *name;
    uint64_t count, total, percentiles[SPAN_PERCENTILES], max;
};

struct nest_change {
    int64_t thread_id, time;
    uint32_t nest;
};

// All zeros has no spans.
struct span_nests {
    VECTOR(struct span_name) names;
    struct tuple_table nests; // an outer nest, and a name's position * SPAN_GRADES + a grade
    VECTOR(struct nest_change) changes; // by thread and time
    struct arena strings;
};

// Needs a deinit even after a failure.
bool span_nests_load(struct span_nests *spans, const struct selection *selection,
                     struct error *err);
// 0 outside all spans. A thread runs at both ends of a span, so a wait lies where it begins.
uint32_t span_nest_at(const struct span_nests *spans, int64_t thread_id, int64_t time);
void span_nests_deinit(struct span_nests *spans);
