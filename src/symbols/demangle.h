// Linker names to source names, in perf's style: without parameters, return type or Rust's hash.
#pragma once

#include "base/text.h"

// Appends the demangled form and returns true, or appends nothing if `name` is not mangled.
bool demangle(const char *name, struct text *result);
// The same for a C++ name, with its parameters, which tell overloads apart.
bool demangle_with_parameters(const char *name, struct text *result);

// Whether it is C++'s or Rust's.
static inline bool is_mangled(const char *name)
{
    return has_prefix(name, "_Z") || has_prefix(name, "_R");
}
