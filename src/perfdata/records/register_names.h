// The names of sampled registers, by their bit in an event's mask.
#pragma once

#include "base/architecture.h"
#include "base/containers/arena.h"

// `prefix`, a dot and a name such as "ax" or "x29"; the bit's number for a CPU that is not known.
// NULL when memory runs out.
const char *register_name(enum architecture architecture, unsigned bit, const char *prefix,
                          struct arena *arena);
