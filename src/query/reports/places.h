// For reports whose rows are whole stacks: what each is called, and the keys beside it.
#pragma once

#include "query/reports/query.h"

// Defines {places}, the tables that name the stacks in `wanted_paths`, and these parts of a query,
// in which each key comes after a comma:
//
//     {item_keys}, {frame_keys}   the keys of an `item`, and of a `frame`, which is a row of
//     `places` {item_key_names}, {key_names}   the names of the first, and of all {key_columns} all
//     under their own names, but for those among `own`, which the report has
//
// `own` ends with a NULL. It fills a text column for each of the last, and gives their number.
size_t query_define_places(struct query *query, const char *const *own,
                           struct text_column *columns);

// SQL for outer;inner;leaf, at a step for each frame. `path` is a column of the row.
const char *query_stack_text(struct query *query, const char *path);

// The report under --longest. `only` is empty, or a WHERE clause that they all pass.
bool query_print_longest(struct query *query, const char *only, struct error *err);
