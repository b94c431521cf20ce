// Names the stubs through which a file calls into others. They have no symbols of their own.
#pragma once

#include "base/containers/arena.h"
#include "elf/elf_file.h"
#include "symbols/symbol_table.h"

// Appends a symbol "NAME@plt" for each stub of `code`, with its name in `names`. `symbols`, which
// may be `code` itself, has the .symtab that names local IFUNCs. False when memory runs out.
bool plt_append(struct symbol_table *table, const struct elf_file *code,
                const struct elf_file *symbols, struct arena *names);
