// Numbers symbols at first use and writes their rows, after their DSO's. Only these are demangled.
// The functions that give an id give 0 on failure.
#pragma once

#include "base/containers/string_pool.h"
#include "calltree/symbol_rows.h"
#include "catalog/catalog.h"
#include "symbols/dwarf/source_map.h"

enum symbol_kind {
    SYMBOL_UNNAMED,
    SYMBOL_NAMED,
    SYMBOL_INLINED,
    SYMBOL_TRUNCATED,
    SYMBOL_SKIPPED,
};

struct exported_symbol {
    uint64_t place; // with `dso_id`, what tells an unnamed or an inlined function from others
    uint64_t end;   // of an unnamed function, which starts at `place`
    const struct symbol *named;
    uint32_t dso_id, start_line;
    enum symbol_kind kind;
};

struct symbol_catalog {
    struct catalog *catalog;
    const struct symbol_search *search;
    bool demangle;
    struct symbol_rows rows;
    VECTOR(struct exported_symbol) symbols; // by id; 0 stands for unmapped addresses
    struct hash_table named;                // by the `struct symbol`'s own address
    struct hash_table by_place;
    uint32_t truncated_id, skipped_id; // 0 until a stack has the mark
    struct string_pool inlined_keys;
    struct text demangled, scratch;
};

// Deinit it after a failure too.
bool symbol_catalog_init(struct symbol_catalog *symbols, struct catalog *catalog,
                         const struct symbol_search *search, bool demangle, struct error *err);
void symbol_catalog_deinit(struct symbol_catalog *symbols);

uint32_t symbol_catalog_named(struct symbol_catalog *symbols, struct dso *dso,
                              const struct symbol *symbol, struct error *err);
// The `unknown` symbol that begins at `start`.
uint32_t symbol_catalog_unnamed(struct symbol_catalog *symbols, struct dso *dso, uint64_t start,
                                uint64_t end, struct error *err);
uint32_t symbol_catalog_inlined(struct symbol_catalog *symbols, struct dso *dso,
                                const struct source_frame *function, struct error *err);
// [truncated] or [skipped].
uint32_t symbol_catalog_mark(struct symbol_catalog *symbols, enum symbol_kind kind,
                             struct error *err);
