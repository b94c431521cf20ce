// Prints a function's cost for each hour, day, host or value of a label.
#pragma once

#include "fleet/result.h"
#include "fleet/selection.h"

struct trend_request {
    struct server *server;
    const struct fleet_filters *filters;
    const char *function; // a glob, if none has this very name
    const char *key;      // hour, day, host or label:KEY; anything else is a usage error
    const struct printing *printing;
};

bool fleet_trend(struct trend_request *request, struct error *err);
