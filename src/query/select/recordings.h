// The recordings that a selection is of, whether or not it keeps any of their items.
#pragma once

#include "query/select/selection.h"

// The ids of those that pass the filters on recordings, have the event, and reach into a window of
// --time.
struct rows selected_recordings(const struct selection *selection, struct error *err);
// Remarks, in `after`, if only some recordings of the two have their chains mended.
bool remark_on_unlike_chains(const struct selection *before, struct selection *after,
                             struct error *err);
bool count_selected_recordings(const struct selection *selection, size_t *count, struct error *err);
