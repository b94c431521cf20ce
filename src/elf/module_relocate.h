// A module's file is not linked yet: its debug information holds zeros where addresses and
// references to other debug sections belong. This fills them in, with file offsets for addresses.
#pragma once

#include "elf/elf_file.h"

// Changes the debug sections of `elf`, which must be writable and unpacked. Offsets are those of
// `runtime`, the file that was loaded. Returns 0, EBADMSG, or ENOTSUP for an unknown relocation.
int module_relocate_debug_info(Elf *elf, const struct elf_file *runtime);
