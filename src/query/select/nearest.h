// Suggestions for a name that matches nothing.
#pragma once

#include "base/text.h"
#include "store/store.h"

// Appends "; nearest: " and the nearest of the distinct names that the query `candidates` returns,
// if it returns any.
bool append_nearest(struct text *list, const struct store *store, const char *wanted,
                    const char *candidates, struct error *err);

// Always false. The message says that the database has no `what` called `wanted`, and the nearest.
bool fail_with_nearest(const struct store *store, const char *what, const char *wanted,
                       const char *candidates, struct error *err);
