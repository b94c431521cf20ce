// What a report counts, and what each of them weighs.
#pragma once

#include "query/select/selection.h"

// Appends the table `items` to a WITH clause. Whatever they are, items have the columns of
// sample_items.sql, which the filters and the keys read, and an `id` of their own. Their cost is
// `samples` and `period`.
void weigh_items(const struct selection *selection, struct text *sql);
