// Looks through records before they are applied, and starts loading the names that their samples
// will need, so that files load side by side. It guesses, and never changes a result.
#pragma once

#include "machine/machines.h"

bool scout_records(struct machines *machines, const struct record *records, size_t count,
                   struct error *err);
