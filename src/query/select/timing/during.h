// --during: what a thread did within some spans, both ends included.
//
// An item that lasts is clipped. It stays one item, which starts where it first meets a span and is
// as long as all its parts within them. Spans that are themselves the items count by their start.
#pragma once

#include "query/select/selection_state.h"

// After all else has added to the selection's condition. What it makes lasts as long as the store.
bool apply_during(struct selection *selection, struct error *err);

// Appends to a WITH clause the table `name`: those of the table `source` that are within the spans.
// Unless it `clips`, it keeps all columns and needs only thread_id and time.
void append_during(const struct selection *selection, const char *source, const char *name,
                   bool clips, struct text *sql);

// The same for an instant. It is fastest if each thread's times rise.
bool is_during(struct during *during, uint64_t thread_id, int64_t time);
