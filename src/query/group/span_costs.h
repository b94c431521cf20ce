// The table `span_costs`: for each kind, name and combination of keys that the selected spans have,
// count, total_ns, p50_ns, p90_ns, p99_ns, max_ns and failed. A frame's key is that of the span's
// own frame.
#pragma once

#include "base/containers/sort.h"
#include "query/group/stack_tree.h"

// All zeros is an empty one. It must stay in place for as long as queries read it.
struct span_costs {
    struct stack_tree stacks;
    struct sort_pair *spans; // the shortest first: a length, and a cell above an id
    size_t count;
    struct tuple_table cells; // a span's name, its series, and with keys of frames its tally
    struct word_table table, lengths;
};

bool span_costs_load(struct span_costs *costs, const struct selection *selection,
                     struct error *err);
void span_costs_deinit(struct span_costs *costs);

// These append to a WITH clause. The keys' columns are key_0, key_1 and so on. The second needs
// nothing but the database, and is much slower.
bool span_costs_define(struct span_costs *costs, struct text *sql, struct error *err);
void span_costs_in_sql(const struct selection *selection, struct text *sql);

// Makes temp.counted_lengths (kind, name, least_ns, bound_ns, count): each name's spans between
// round lengths, from its shortest to its longest.
bool span_costs_count_lengths(struct span_costs *costs, struct error *err);

// Makes `temp.longest_spans`: the ids of the `count` longest and of all that equal those. A list in
// the statement would be copied for every use of a CTE that rests on it.
bool span_costs_list_longest(struct span_costs *costs, size_t count, struct error *err);
