// The forms of an event's name.
#pragma once

#include "base/text.h"

// Appends the name without its PMU, terms and modifiers: `cycles` for `cpu_core/cycles,period=9/u`.
// A raw event keeps the terms that say what it counts, as `cpu/event=0x3c/` does.
void event_bare_name(const char *name, struct text *out);
