// From symbols as their source lists them to a table with one sized symbol for each address.
#pragma once

#include "base/text.h"
#include "symbols/symbol_table.h"

// Sorts the table, ends each `unsized` symbol no later than the next address's, keeps the alias
// that perf would show, and seals the table. Push symbols in their source's order: where all
// aliases are unsized, the last wins. False when memory runs out.
bool symbol_table_settle(struct symbol_table *table);

// The same, but the aliases are kept for symbol_table_alias.
bool symbol_table_settle_kernel(struct symbol_table *table);

// The same for a program, with two more differences. A label inside a sized symbol is dropped.
// Aliases that differ only in name are left for symbol_table_name to choose among, since that needs
// demangling, which would take most of a C++ program's loading time.
bool symbol_table_settle_program(struct symbol_table *table);

// The linker name to show for any symbol; `table` is used only if the symbol has rivals there.
// `scratch` tells if memory ran out.
const char *symbol_table_name(const struct symbol_table *table, const struct symbol *symbol,
                              struct text *scratch);

// Steps through all names of a symbol that has several, from a `place` of 0; NULL after the last.
const char *symbol_table_alias(const struct symbol_table *table, const struct symbol *symbol,
                               size_t *place);
