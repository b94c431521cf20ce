// Names are borrowed from mapped files, and read as C strings. A file that is written to meanwhile
// fails the export, but only at its end. Until then a name may have lost its NUL.
#pragma once

#include <libelf.h>
#include <stdbool.h>

// Swaps the page that holds the file's last NUL for a copy, so that every string ends within the
// mapping whatever becomes of the file. `elf` must be mapped, or else be done with its descriptor
// and not read whole. False when memory runs out.
bool elf_mapping_pin_end(Elf *elf);
