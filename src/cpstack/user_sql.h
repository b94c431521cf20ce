// SQL that a user wrote, on a store that was opened by its path.
#pragma once

#include "store/store.h"

// Gives the store's connection the stack_* functions and today's views, such as `sampled`, in any
// format. Call it once. The store must then stay in place.
bool user_sql_enable(const struct store *store, struct error *err);
// The same where the user's SQL, called `what`, may be part of any query from now on.
bool user_sql_enable_within(struct store *store, const char *what, struct error *err);

// Prepares one query as it is. Whatever could write, attach or set anything is refused. `what`
// names the text in messages, as in "the query" or "--where". If it has failed, it needs no finish.
struct rows user_sql_start(const struct store *store, const char *what, const char *sql,
                           struct error *err);
// Takes the place of rows_finish for any query with a user's SQL in it, also one from rows_start,
// which takes every error for damage. A fault of the SQL becomes an error of usage.
bool user_sql_finish(struct rows *rows, const char *what);
