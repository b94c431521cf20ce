// Collects what a page shows of one database: one call tree, and a view for each thing that can be
// weighed. A view's cells tell its cost by stack, series, span and time, for the page's filters.
#pragma once

#include "query/group/profile.h"
#include "web/span_nests.h"
#include "web/time_cells.h"

struct sentences {
    VECTOR(const char *) list;
};

struct view {
    const char *name, *unit; // the unit is that of the weights
    int64_t event_id;
    enum weighing weighing;
    VECTOR(int64_t) recordings;
    struct sentences remarks; // of its selection
    struct time_cells cells;  // whose periods are the weights
};

// All zeros is an empty one, and it needs a deinit even after a failure.
struct views {
    VECTOR(struct view) list; // the selection's own, then the others that have anything
    struct profile profile;
    struct stack_tree stacks;   // whose tallies are the cells', unless there are spans
    VECTOR(uint32_t) series_of; // by tally, less one
    struct span_nests spans;
    struct tuple_table nested;     // with spans, the cells' tallies: one of `stacks`, and a nest
    struct key_list keys[2];       // of the series: a thread's, then a recording's
    struct sentences explanations; // of what the page lacks
    struct arena strings;
};

// The selection must outlive the views. For a comparison, they leave out what two recordings cannot
// have in common: times, pids and hosts.
bool views_collect(struct views *views, const struct selection *selection, bool for_comparison,
                   struct error *err);
void views_deinit(struct views *views);
