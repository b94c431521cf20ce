// What a report is about: the items of one database that pass the filters, and the shape in which
// their stacks are seen. An item is a sample of the chosen event, or whatever else the weighing
// counts.
//
// All that follows reads a selection through tables of a WITH clause, so a filter, a weighing or a
// key that is added here reaches every report.
#pragma once

#include "query/select/selection_state.h"

// `path` and the options' strings are borrowed. Needs a close even after a failure.
bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err);
// The same options on the same open database, but for another weighing or event, and so without
// --weight. Needs a close too.
bool selection_reweigh(struct selection *other, const struct selection *selection,
                       enum weighing weighing, const char *event, struct error *err);
// The same for another event alone, with --weight.
bool selection_of_event(struct selection *other, const struct selection *selection,
                        const char *event, struct error *err);
void selection_close(struct selection *selection);

// The waits, or the spans, that pass the same filters, in the very same windows of time. They
// borrow all but their `items`, which are to be freed, and serve only for reading single items.
bool selection_borrow_for_spans(struct selection *spans, const struct selection *selection,
                                struct error *err);
bool selection_borrow_for_waits(struct selection *waits, const struct selection *selection,
                                struct error *err);
