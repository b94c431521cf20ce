// --weight: the user's expression in the place of each item's period.
#pragma once

#include "query/select/selection_state.h"

// After the filters, and with `items` defined as if there were no weight. It goes through the
// selected items once, so that no report meets a weight that it cannot count, and sets `weight`.
// An item whose weight is NULL is selected no more.
bool weights_check(struct selection *selection, struct error *err);

// Appends `selected` to a WITH clause that has `unweighed`. A weight has no length in time.
void append_weighed(const struct selection *selection, struct text *sql);
