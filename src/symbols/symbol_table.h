// Symbols sorted by address: the one form that every source of names is translated into.
#pragma once

#include "base/containers/vector.h"

// As in perf's `symbols.binding`.
enum symbol_binding {
    BINDING_LOCAL,
    BINDING_GLOBAL,
    BINDING_WEAK,
};

struct symbol {
    uint64_t start, end;  // `end` is exclusive
    const char *name;     // as the linker has it; borrowed from whatever holds the table
    uint8_t binding;      // enum symbol_binding
    uint8_t entry_offset; // on ppc64, of the local entry, at which calls from its own file arrive

    // For symbol_table_settle.
    bool unsized : 1; // its source gave no size, so `end` is only the furthest that it may reach
    bool dynamic : 1; // it is from an ELF file's second list, .dynsym
    bool label : 1;   // it has neither a size nor a type
    uint32_t rivals;  // 1 + where its other names start in the table's `rivals`; 0 for none
};

// All zeros is an empty table. Push symbols in any order, then sort; after that the table does not
// change, so a symbol's address in memory identifies it.
struct symbol_table {
    VECTOR(struct symbol) symbols;
    uint64_t *reach; // for each symbol, the greatest `end` up to it; NULL if none overlap
    VECTOR(const char *) rivals; // see symbol_table_name and symbol_table_alias
};

// Sorts by start, keeping the order of equals. False when memory runs out.
bool symbol_table_sort(struct symbol_table *table);

// Prepares a sorted table for look-ups, once its ends are final. False when memory runs out.
bool symbol_table_seal(struct symbol_table *table);

// The symbol that covers `address` and starts last, or NULL. A sizeless one covers only its start.
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

void symbol_table_deinit(struct symbol_table *table);
