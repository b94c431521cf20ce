// Where the kernel puts the code of a module's file, which has sections but no segments.
#pragma once

#include "base/containers/range_map.h"
#include "elf/elf_file.h"

// Fills an empty map from distances from the module's start to file offsets. Every distance is
// covered: those that hold no known code lead past the end of the file.
// *is_partial tells whether there is code whose place the file does not show. False when memory
// runs out.
bool module_layout_read(const struct elf_file *file, struct range_map *layout, bool *is_partial);
