// The spans that a list of names and --slower-than stand for.
//
// A percentile is of all the whole spans of one kind and name, so no other filter changes which
// spans are slow.
#pragma once

#include "query/select/timing/span_list.h"

struct selection;

// All zeros is an empty one, and it needs a deinit even after a failure.
struct span_choice {
    int64_t *floors; // by the number of its name: what a span must last longer than
    struct text sql; // the same, as a condition on `kind`, `name` and `duration`
};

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
