// The other files that a file's DWARF refers to. Their paths are untrusted, like a recording's.
// These functions give false only when memory runs out.
#pragma once

#include "base/text.h"
#include "symbols/dwarf/dwarf_file.h"
#include "symbols/find/search.h"

// Seeks the file that dwz made, opens it as `shared` and ties it to `file`. If there is none with
// the right build id, `shared` stays closed.
bool dwarf_link_shared(struct dwarf_file *file, const struct symbol_search *search,
                       struct dwarf_file *shared);

// -gsplit-dwarf leaves only a skeleton of each unit in the binary. Gives the whole unit from its
// .dwo file, or else an entry of all zeros, with `path` set to where the compiler put that file.
bool dwarf_link_split(const struct dwarf_file *file, const struct symbol_search *search,
                      Dwarf_Die *skeleton, Dwarf_Die *whole, struct text *path);
