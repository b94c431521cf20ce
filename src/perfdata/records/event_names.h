// The name that perf shows for an event when the recording holds none, as after a kill.
#pragma once

#include "base/containers/arena.h"

#include <linux/perf_event.h>

// NULL when memory runs out.
const char *event_default_name(const struct perf_event_attr *attr, struct arena *arena);
