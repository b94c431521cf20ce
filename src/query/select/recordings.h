// The recordings that a selection is of, whether or not it keeps any of their items.
#pragma once

#include "query/select/selection.h"

// Those that pass the filters on recordings, have the event, and reach into a window of --time.
bool count_selected_recordings(const struct selection *selection, size_t *count, struct error *err);
