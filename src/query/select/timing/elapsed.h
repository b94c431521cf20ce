// --elapsed: a sample weighs its period over the number of threads that ran then.
//
// That number is the running time that all of its machine's samples tell of in the five ticks
// around it, over the length of those, and at least 1. A tick is a clock's period; for another
// event it is the median time between two samples of a thread. The idle task's samples are left
// out.
#pragma once

#include "query/select/selection_state.h"

// Once the event is chosen. What it makes lasts as long as the store.
bool elapsed_prepare(struct selection *selection, struct error *err);

// Appends the table `items` to a WITH clause.
void append_elapsed_items(const struct selection *selection, struct text *sql);

// Whether the weights are nanoseconds.
bool elapsed_counts_time(const struct elapsed *elapsed);
// Negative for a sample that is no item.
int64_t elapsed_weight(const struct elapsed *elapsed, uint64_t sample_id);
