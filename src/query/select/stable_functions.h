// Gives functions their stable names, so that those of different builds and runs add up.
#pragma once

#include "naming/stable_names.h"
#include "query/select/keys.h"

// Settles the names of all functions of one database, or of two; `second` may be NULL.
bool stable_functions_load(struct stable_names *names, const struct store *first,
                           const struct store *second, struct error *err);

// The key `function`, by those names, which are borrowed.
struct key stable_function_key(const struct stable_names *names);

// For a WITH clause: the tables that key_append_sql needs, each after a comma.
void keys_append_tables(const struct key_list *keys, const struct store *store, struct text *sql);
// The key's expression, for a query that stock SQLite runs.
void key_append_sql(const struct key *key, struct text *sql);
