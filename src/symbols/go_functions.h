// The functions of a Go program, from the table that its runtime keeps for stack traces
// (.gopclntab), which stripping leaves in place.
#pragma once

#include "elf/elf_file.h"
#include "symbols/symbol_table.h"

// Appends them in file offsets, with names borrowed from `file`; none if it has no table, or a
// damaged one. False when memory runs out.
bool go_functions_append(struct symbol_table *table, const struct elf_file *file);
