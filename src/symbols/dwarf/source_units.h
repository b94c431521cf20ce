// A binary's compilation units, by address. Opening only lists their ranges: a unit's scopes and
// lines are indexed when it is first hit. Use these under dwarf_guard_run. They give false only
// when memory runs out.
#pragma once

#include "base/containers/string_pool.h"
#include "symbols/binary.h"
#include "symbols/dwarf/dwarf_file.h"
#include "symbols/dwarf/source_lines.h"
#include "symbols/dwarf/source_scopes.h"

struct source_unit {
    Dwarf_Die entry;
    bool is_skeleton, indexed;
    struct source_scopes scopes;
    struct source_lines lines;
};

// All zeros is none.
struct source_units {
    const char *path; // of the file with the DWARF; NULL if there is none
    struct dwarf_file file, shared;
    uint64_t code_start;
    bool is_module; // its addresses are file offsets

    VECTOR(struct source_unit) list;
    struct range_map by_address;
    struct arena strings;
    bool out_of_memory; // it stays, as the index may then be half made

    // What is missing, to be told for each DSO that shares the binary.
    VECTOR(const char *) notes;
    struct string_pool note_texts;
    struct text scratch;
};

bool source_units_open(struct source_units *units, const struct binary *binary,
                       const struct symbol_search *search);
void source_units_deinit(struct source_units *units);

bool source_units_index(struct source_units *units, const struct symbol_search *search,
                        struct source_unit *unit);

// Empty, and so damaged, if the unit has none.
struct cursor source_units_line_program(const struct source_units *units, struct source_unit *unit);

PRINTF_LIKE(2, 3) void source_units_note(struct source_units *units, const char *format, ...);
