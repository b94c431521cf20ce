// Opens an ELF file that may be packed with xz, gzip or zstd, as kernel modules are.
#pragma once

#include "base/file.h"
#include "elf/elf_file.h"

// Returns what elf_file_open, file_load or unpack give. A path from the user may name a pipe.
int packed_elf_open(const char *path, enum path_origin origin, struct elf_file **file);

// What a value returned above means, in words that follow a path and a colon.
const char *packed_elf_failure(int code);
