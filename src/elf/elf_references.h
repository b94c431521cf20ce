// What the loader fills into a file's code or its global offset table (GOT). Without that, every
// call in a kernel module, and every call that bypasses the PLT, leads nowhere.
#pragma once

#include "base/containers/hash_table.h"
#include "elf/elf_file.h"

struct elf_reference {
    const char *name; // of a symbol in another file, or NULL
    uint64_t offset;  // from that symbol, or else in this file
    bool is_resolver; // on x86: the slot gets what the code there returns
};

// All zeros is none.
struct elf_references {
    VECTOR(struct elf_reference) list;
    struct hash_table by_place;
};

// False when memory runs out.
bool elf_references_read(struct elf_references *references, const struct elf_file *file);
void elf_references_deinit(struct elf_references *references);

// `place` is a file offset in a module's code, or else a GOT slot's address. NULL if there is none.
const struct elf_reference *elf_references_find(const struct elf_references *references,
                                                uint64_t place);

// Where a defined symbol is in the file that ran. False if it is in no section or segment of it.
bool elf_offset_of_symbol(const struct elf_file *runtime, const GElf_Sym *entry, uint64_t *offset);
