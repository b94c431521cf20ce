// Tells which spans a thread was in at a time, so that the page can do as --during does.
//
// A nest is the open spans: those of an outer nest, and one more. Of a span it keeps only a mark,
// which tells its name and how many of that name's percentiles it is slower than. So nests are few,
// however many spans there are.
#pragma once

#include "query/group/series.h"
#include "query/select/timing/span_choice.h"

enum {
    SPAN_PERCENTILES = MOST_PERCENTILES,
    SPAN_GRADES = SPAN_PERCENTILES + 1,
};

struct nest_change {
    uint64_t time;
    uint32_t thread, nest;
};

// All zeros has no spans.
struct span_nests {
    struct span_list list;
    struct span_ranking *rankings; // by the number of their name
    struct tuple_table nests;      // an outer nest, and (that number - 1) * SPAN_GRADES + a grade
    VECTOR(struct nest_change) changes; // by thread and time
};

// Needs a deinit even after a failure.
bool span_nests_load(struct span_nests *spans, const struct store *store, struct error *err);
// 0 outside all spans. A thread runs at both ends of a span, so a wait lies where its middle does.
uint32_t span_nest_of(const struct span_nests *spans, const struct item *item);
void span_nests_deinit(struct span_nests *spans);
