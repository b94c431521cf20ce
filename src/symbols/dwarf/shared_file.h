// The file into which dwz moves what several files' DWARF has in common. Its path is untrusted,
// like a recording's.
#pragma once

#include "symbols/dwarf/dwarf_file.h"
#include "symbols/find/search.h"

// Seeks it, opens it as `shared` and ties it to `file`. If there is none with
// the right build id, `shared` stays closed. False when memory runs out.
bool dwarf_link_shared(struct dwarf_file *file, const struct symbol_search *search,
                       struct dwarf_file *shared);
