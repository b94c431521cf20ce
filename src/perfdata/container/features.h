// Header features: the sections after a file's records, or the FEATURE records that lead a pipe.
#pragma once

#include "perfdata/description.h"

// The body of any other feature is not looked at, and so need not be read.
bool features_use(uint64_t feature);

// A feature that is unknown or damaged is counted in the diagnostics. No pointer into `body` is
// kept.
bool features_add(struct description *description, uint64_t feature, struct cursor body,
                  struct error *err);

// Names an unnamed tracepoint after its format, if that is at hand. False when memory runs out.
bool features_name_tracepoint(struct description *description, struct event_state *state);
