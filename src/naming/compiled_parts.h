// A compiler moves some of a function's code under names of its own, such as `work.cold` and
// `work.isra.0`. They have the same source lines.
#pragma once

#include "naming/patterns.h"

// Also marks the parts and clones of the marked functions, and those of a function called `name`,
// which may have no symbol itself. An unused symbol's name is NULL. False if memory ran out.
bool widen_to_compiled_parts(struct symbol_choice *choice, const char *name);
