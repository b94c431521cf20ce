// Compilers and linkers fold functions that have the same code into one. Its address then has
// several names and often several runs of lines, while the scopes found there are one function's.
// These choose that function's name and lines.
#pragma once

#include "symbols/dwarf/source_units.h"
#include "symbols/symbol_table.h"

// Either name may be NULL.
struct folded_function {
    Dwarf_Die *entry;
    const char *linkage_name;
    const char *scoped_name; // of a C++ function that has no linkage name
};

// `usual` is the name that the symbol has without debug information, and stays unless another of
// its names is the function's. `scratch` tells if memory ran out.
const char *folded_code_name(const struct symbol_table *table, const struct symbol *symbol,
                             const char *usual, const struct folded_function *function,
                             struct text *scratch);

// Of `sequence` and its twins, the one of the function that is defined at this place.
const struct line_sequence *folded_code_lines(struct source_units *units, struct source_unit *unit,
                                              struct line_sequence *sequence, const char *file,
                                              uint32_t line);
