// A binary's compilation units, by address. Opening only lists their ranges: a unit's scopes and
// lines are read when it is hit. Use these under dwarf_guard_run. They give false only
// when memory runs out.
#pragma once

#include "base/containers/string_pool.h"
#include "symbols/binary.h"
#include "symbols/dwarf/dwarf_file.h"
#include "symbols/dwarf/source_lines.h"
#include "symbols/dwarf/source_scopes.h"
#include "symbols/dwarf/split_units.h"

struct source_unit {
    Dwarf_Die entry;
    bool is_skeleton, told_damage;
    struct source_scopes scopes;
    struct line_header *header;
    struct source_lines lines;
};

// All zeros is none.
struct source_units {
    const char *path; // of the file with the DWARF; NULL if there is none
    struct dwarf_file file, shared;
    struct split_units splits;
    uint64_t code_start;
    bool is_module; // its addresses are file offsets

    VECTOR(struct source_unit) list;
    struct range_map by_address;
    VECTOR(struct line_header *) headers;
    struct hash_table headers_by_unit; // by the address of libdw's handle
    struct arena memory;
    bool out_of_memory; // it stays, as the index may then be half made

    // What is missing, to be told for each DSO that shares the binary.
    VECTOR(const char *) notes;
    struct string_pool note_texts;
    struct text scratch;
};

// `program` is the binary's path as mapped.
bool source_units_open(struct source_units *units, const struct binary *binary, const char *program,
                       const struct symbol_search *search);
void source_units_deinit(struct source_units *units);

// Gives the innermost scope at an address of the unit, or NULL. The unit then has its lines.
bool source_units_scope(struct source_units *units, const struct symbol_search *search,
                        struct source_unit *unit, uint64_t address,
                        const struct source_scope **scope);

// These give NULL where there is none, and when memory runs out.
struct line_header *source_units_header(struct source_units *units, Dwarf_CU *cu);
const char *source_units_path(struct source_units *units, struct line_header *header,
                              uint64_t file);

PRINTF_LIKE(2, 3) void source_units_note(struct source_units *units, const char *format, ...);
