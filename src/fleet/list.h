// Prints the selected recordings, oldest first.
#pragma once

#include "fleet/result.h"
#include "fleet/selection.h"

bool fleet_list(struct server *server, const struct fleet_filters *filters,
                const struct printing *printing, struct error *err);
