// The spans that a list of names and --slower-than stand for.
//
// A percentile is of all the whole spans of one kind and name, so no other filter changes which
// spans are slow.
#pragma once

#include "query/select/selection_state.h"

// `names` may be NULL for all. `during` counts the selection's --during from 0. A --slower-than
// belongs to the --during before it, or else to the first; with no --during, give 0.
bool span_choice_init(struct span_choice *choice, const struct span_list *spans,
                      struct selection *selection, const char *names, size_t during,
                      struct error *err);
void span_choice_deinit(struct span_choice *choice);

static inline bool span_is_chosen(const struct span_choice *choice, const struct listed_span *span)
{
    return span->duration > choice->floors[span->name];
}

enum {
    MOST_PERCENTILES = 3,
};

// Of one name's whole spans.
struct span_ranking {
    uint64_t count, total, ranked;
    int64_t percentiles[MOST_PERCENTILES], longest;
};

// By the number of their name, for those of `choice` or, without one, for all. `percents` are in
// billionths. The caller frees them. NULL when memory runs out.
struct span_ranking *rank_spans(const struct span_list *spans, const struct span_choice *choice,
                                const int64_t *percents, size_t percent_count);

// Where no span is slower than the percentile, the slowest are meant.
static inline int64_t floor_of_percentile(const struct span_ranking *ranking, size_t at)
{
    return ranking->percentiles[at] - (ranking->percentiles[at] == ranking->longest);
}
