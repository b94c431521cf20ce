// --before-rest: a selection without what a narrower one has. It takes that one's items away, and
// so knows nothing of single filters, nor of how they clip a wait.
#pragma once

#include "query/select/selection_state.h"

// After the filters. `taken` is of the same database, event and weighing, and has all its filters.
void leave_out(struct selection *selection, const struct selection *taken);

// These append a table to a WITH clause that has `items`: those that pass the filters, and those
// that are selected. `clips` is as in append_during.
void append_filtered(const struct selection *selection, const char *name, bool clips,
                     struct text *sql);
void append_selected(const struct selection *selection, const char *name, struct text *sql);
