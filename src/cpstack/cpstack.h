// The stack_* functions of docs/sql.md.
#pragma once

#include "store/store.h"

// For the main database of any connection, which is not read until a function is called. `store` is
// NULL, or the one that has the connection and outlasts its queries. Gives SQLite's code.
int cpstack_register(sqlite3 *db, const struct store *store);
