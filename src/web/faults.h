// Writes what a page tells of its recordings' faults, as the JSON that page/parts/missing.js reads.
#pragma once

#include "web/views.h"

// Members of an object, each after a comma. Only the recordings that some view is of are named.
bool pack_faults(const struct views *views, struct text *json, struct error *err);
