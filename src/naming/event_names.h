// The forms of an event's name.
#pragma once

#include "base/text.h"

// Appends the name without its PMU, terms and modifiers: `cycles` for `cpu_core/cycles,period=9/u`.
// A raw event keeps the terms that say what it counts, as `cpu/event=0x3c/` does.
void event_bare_name(const char *name, struct text *out);

// How well an event's name answers to what a person typed; the better is the greater.
enum event_match {
    EVENT_DIFFERS,
    EVENT_BY_GLOB,
    EVENT_BY_PART, // its bare name, or a run of its parts, as `cpu_core` or `cpu_core/cycles`
    EVENT_BUT_FOR_CASE,
    EVENT_EXACTLY,
};
// `scratch` is overwritten, and has failed if memory ran out.
enum event_match event_match(const char *name, const char *typed, struct text *scratch);

// The length of the first name of a list, as in `cpu/event=1,umask=2/,cycles`.
size_t event_name_length(const char *list);
