// From a name or a pattern, as a person types it or a report printed it, to the symbols meant.
//
// The first of these that matches any function decides: a name, label or linkage name; one that was
// shortened to fit a terminal; a glob; a bare name, without what a runtime adds to it.
#pragma once

#include "naming/name_forms.h"

struct named_symbol {
    struct function_name function;
    const char *dso, *stable_dso, *dso_path;
};

// Symbols, and a mark for each: not 0 while it is chosen.
struct symbol_choice {
    const struct named_symbol *symbols;
    uint8_t *marks;
    size_t count;
};

// These keep the marks of the symbols that the pattern means. An empty one means none. False if
// memory ran out.
bool narrow_to_functions(struct symbol_choice *choice, const char *pattern);
// By a DSO's short name, stable name or path.
void narrow_to_dsos(struct symbol_choice *choice, const char *pattern);
