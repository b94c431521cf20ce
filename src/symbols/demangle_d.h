// D's linker names to source names, without the function's own parameters.
#pragma once

#include "base/text.h"

// As demangle(), for a name that starts with _D.
bool demangle_d(const char *name, struct text *result);
