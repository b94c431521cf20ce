// Gives functions their stable names, so that those of different builds and runs add up.
#pragma once

#include "naming/stable_names.h"
#include "query/select/keys.h"

// Settles the names of all functions of one database, or of two; `second` may be NULL.
bool stable_functions_load(struct stable_names *names, const struct store *first,
                           const struct store *second, struct error *err);

// The key `function`, by those names, which are borrowed.
struct key stable_function_key(const struct stable_names *names);

// For a WITH clause: a comma, and the table that key_append_sql needs; or nothing.
void keys_append_stable_names(const struct key_list *keys, struct text *sql);
// The key's expression, for a query that stock SQLite runs.
void key_append_sql(const struct key *key, struct text *sql);
