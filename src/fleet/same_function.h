// Finds the stored frames of one function, under all the names that its builds gave it.
#pragma once

#include "fleet/statement.h"

// Gives a condition on a row of `frames`. `name` is a stored name, a linkage name or a stable name,
// or else a glob. It is an input error if nothing matches.
bool find_same_function(struct server *server, struct statements *sql, const char *name,
                        const char **condition, struct error *err);
