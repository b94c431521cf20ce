// A comparison as the table `pairs`, which diff.sql reads.
#pragma once

#include "query/compare/summary.h"
#include "store/memory_table.h"

// The columns that --absolute adds, and those that only its text needs.
#define ABSOLUTE_COLUMNS                                                                \
    "self_before, self_after, total_before, total_after, p_value, self_spread_before, " \
    "self_spread_after"
#define SHOWN_COLUMNS \
    "shown_change, shown_growth, shown_before, shown_after, shown_p_value, shown_total_change"

// Set the first two fields, and leave the rest zero. It must stay in place while queries read it.
struct pairs {
    const struct gate *gate;
    const struct wording *wording;
    struct text columns;
    struct memory_table table;
};

bool pairs_create(struct pairs *pairs, const struct store *store, struct error *err);
void pairs_deinit(struct pairs *pairs);
