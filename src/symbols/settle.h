// From symbols as their source lists them to a table with one sized symbol for each address.
#pragma once

#include "symbols/symbol_table.h"

// Sorts the table, ends each `unsized` symbol no later than the next address's, keeps the alias
// that perf would show, and seals the table. Push symbols in their source's order: of unsized
// aliases the last wins. False when memory runs out.
bool symbol_table_settle(struct symbol_table *table);
