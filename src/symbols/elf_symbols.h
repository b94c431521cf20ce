// Translates an ELF file's symbols into file offsets, keeping those that perf keeps.
#pragma once

#include "elf/elf_file.h"
#include "symbols/symbol_table.h"

// An enum symbol_binding.
uint8_t elf_binding(const GElf_Sym *entry);

// Whether the file has a list of this type, SHT_SYMTAB or SHT_DYNSYM, with entries in it.
bool elf_has_symbols(const struct elf_file *file, uint32_t type);

// Appends the list of this type, if `file` has one. Offsets are those of `runtime`, the file that
// ran, which may be `file` itself; in a relocatable file they are st_value plus the section's.
// Names are borrowed from `file`. A symbol with no size may reach to the end of its section:
// finish with symbol_table_settle. False when memory runs out.
bool elf_symbols_append(struct symbol_table *table, const struct elf_file *file, uint32_t type,
                        const struct elf_file *runtime);
