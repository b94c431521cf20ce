// Suggestions for a name that matches nothing.
#pragma once

#include "query/store.h"

// Always false. The message says that the database has no `what` called `wanted`, and gives the
// nearest of the distinct names that the query `candidates` returns.
bool fail_with_nearest(const struct store *store, const char *what, const char *wanted,
                       const char *candidates, struct error *err);
