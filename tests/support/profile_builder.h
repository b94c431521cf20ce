// Profiles made from a description, for testing what renders them without a database.
#pragma once

#include "query/group/profile.h"

// Gives an empty profile of cpu-clock, to be freed with profile_deinit.
struct profile profile_new(void);

// Adds samples of a millisecond each. A stack is `outer;inner;leaf`, and a frame is
// NAME[|DSO[|FILE[|LINE[|START]]]], with the DSO `app` by default. A DSO has the path /opt/DSO and
// the build id of its first letter's code. The kind follows from the names: a DSO of [kernel] or
// [JIT], a NAME of unknown or [truncated], or a NAME that starts with `inlined_`.
void profile_add(struct profile *profile, uint64_t samples, const char *stack);
