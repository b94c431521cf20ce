// The sums by path, by function and by edge, for each series of tallies apart.
#pragma once

#include "calltree/tree_shape.h"

// `self` is that of the samples that end there, and `total` that of those that pass through. A
// function or an edge counts once a sample, however often it is on the stack.
struct costs {
    struct cost self, total;
};

// Gets one series after another: its paths from the root on, then its functions, then its edges,
// each in the order of their ids. A function may be NULL, and ends the roll-up by failing.
struct rollup_visitor {
    void *context;
    bool (*path)(void *context, uint32_t series, uint32_t path, const struct costs *costs,
                 struct error *err);
    // `chainless` is the part of both costs that is from samples with no path.
    bool (*function)(void *context, uint32_t series, uint32_t symbol_id, const struct costs *costs,
                     struct cost chainless, struct error *err);
    bool (*edge)(void *context, uint32_t series, const struct call_edge *edge, struct cost cost,
                 struct error *err);
};

// Paths alone need no `shape`, which may then be NULL.
bool roll_up(const struct counted_tree *counted, const struct tree_shape *shape,
             const struct rollup_visitor *visitor, struct error *err);
