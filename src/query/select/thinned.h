// Figures that rest on an event of which the recording has only a part: one that -F or -c thinned
// out, or a clock that is blind to the kernel.
#pragma once

#include "query/select/selection_state.h"

// Remarks on the events behind the selection's items. Call it after the filters.
bool remark_on_thinned_events(struct selection *selection, struct error *err);

enum other_events {
    EVENTS_OF_WAITS,
    ALL_EVENTS,
};
// The same for a report that reads more than its items; it leaves out what has been said.
bool note_thinned_events(const struct selection *selection, enum other_events which,
                         void (*note)(const char *format, ...), struct error *err);

// If the selection's event is thinned, and its periods tell by how much, gives an expression on
// `items` for the occurrences that a sample stands for. Else it leaves `sql` empty.
bool find_occurrences(const struct selection *selection, struct text *sql, struct error *err);
