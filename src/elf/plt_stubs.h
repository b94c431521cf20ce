// Finds PLT stubs by their instructions, which tell what each one jumps through.
#pragma once

#include "elf/elf_file.h"

struct plt_stub {
    uint64_t start, end; // link-time addresses
    uint64_t slot;       // the address of the GOT entry that it jumps through or fills
};

struct plt_stubs {
    VECTOR(struct plt_stub) list;
};

// Finds none on an architecture that it does not know. False when memory runs out.
bool plt_stubs_find(struct plt_stubs *stubs, const struct elf_file *file);
