// Spans as the items of a selection. A span has the time, the id and the stack of its start's
// sample, and weighs its length. Its state is ok, failed or open; an open one is an item only if
// --state asks for it. Beyond an item's columns it has span_id, kind, name and result.
#pragma once

#include "query/select/selection_state.h"

// Before the filters.
bool span_items_prepare(struct selection *selection, struct error *err);

// Appends the table `items` to a WITH clause.
void append_span_items(const struct selection *selection, struct text *sql);

// Where the selection `scans_pages`, sets the `wanted` of `fields` for each item in turn, and
// visits it. A symbol is looked up only if the selection has keys of frames.
bool span_items_scan(const struct selection *selection, unsigned wanted, uint64_t *fields,
                     bool (*visit)(void *context, int64_t span_id), void *context,
                     struct error *err);
