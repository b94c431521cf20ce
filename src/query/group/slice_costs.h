// The table `slice_costs`: for each slice of time and each combination of keys that has any, the
// samples, the period, `waiting_ns`, `running`, and the `function` with the most cost of its own.
//
// `running` is of the samples that are not the idle task's: their period if that is time, or else
// their number.
//
// A wait is split over the slices that it spans, and counts once in each. A frame's key is that of
// the item's own frame.
#pragma once

#include "query/group/stack_tree.h"
#include "query/group/time_slices.h"
#include "store/memory_table.h"

// Set the first four fields, and leave the rest zero. It must stay in place for as long as queries
// read it.
struct slice_costs {
    const struct selection *selection;
    const struct selection *waits; // NULL, or what adds to `waiting_ns` alone
    const struct time_slices *slices;
    bool runs_by_period;
    uint64_t untimed; // how many of the selected items are in no slice

    struct stack_tree stacks;
    struct word_table table;
};

// These append to a WITH clause, with the slices' tables. The keys' columns are
// key_0, key_1 and so on. The second needs nothing but the database, and is much slower.
bool slice_costs_count(struct slice_costs *costs, struct text *sql, struct error *err);
void slice_costs_in_sql(const struct slice_costs *costs, struct text *sql);
void slice_costs_deinit(struct slice_costs *costs);
