// What a report counts, and what each of them weighs: samples, waits, both, or spans.
#pragma once

#include "query/select/selection_state.h"

// Makes its event the one whose samples stand for running.
bool choose_clock(struct selection *selection, struct error *err);

// Checks that the database has what the weighing needs, and remarks on what it lacks in part. Call
// it once the event is chosen, and before the filters.
bool weighing_prepare(struct selection *selection, struct error *err);

// Appends the table `items` to a WITH clause. Whatever they are, items have the columns of
// sample_items.sql, which the filters and the keys read. Their cost is `samples` and `period`.
//
// A wait's `id` is that of its row, negated. It lasts for `duration` from its `time`, clipped to
// --time, and is an item for each range that it meets.
void weigh_items(const struct selection *selection, struct text *sql);

// Whether a row of `samples` may stand for many, as a line of folded stacks does.
bool items_are_sums(const struct selection *selection, bool *are_sums, struct error *err);

// What the periods are of: the event's name, "off-cpu", "wall", "elapsed" or the SQL of --weight.
const char *weight_name(const struct selection *selection);
// Their unit, given that of the event.
const char *weight_unit(const struct selection *selection, const char *of_event);

// For a FROM: a table like `recordings`, with id, hostname, command_line, wall_clock_offset, and a
// first_time and last_time between which all items lie.
const char *weighing_spans(const struct selection *selection);
