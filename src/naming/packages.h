// The package of a function, from its name alone: the outermost namespace in C++, where a name does
// not tell inner ones from classes; the crate in Rust; the package in Java and Go; the namespace in
// .NET.
#pragma once

#include "base/text.h"

// Appends nothing if it has none, as in C and in scripts.
void append_package(struct text *package, const char *name);
