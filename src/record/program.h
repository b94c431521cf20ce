// The file of a program that is about to be recorded, and what it shows of how it was built.
#pragma once

#include "base/containers/arena.h"
#include "symbols/find/binary_load.h"

// The file that a shell would run for `name`, or for a script its interpreter. NULL if there is
// none, or no memory.
const char *program_find(const char *name, struct arena *strings);
// The same, but `name` may also be a library that the dynamic linker would find.
const char *program_find_any_file(const char *name, struct arena *strings);

// With its symbols, and its debug file if `search` finds one. Deinit it after a failure too.
bool program_load(struct binary *binary, const char *path, const struct symbol_search *search,
                  struct error *err);

bool program_is_go(const struct binary *binary);
// False where that is not known too.
bool program_keeps_frame_pointers(struct binary *binary);
