// -gsplit-dwarf leaves only a skeleton of each unit in the binary. The rest is in a .dwo file, or
// with all others in a package, PROGRAM.dwp. Their paths are untrusted, like a recording's.
#pragma once

#include "symbols/dwarf/dwarf_file.h"

// All zeros is none. Set the first two fields.
struct split_units {
    const struct dwarf_file *skeletons;
    const char *program; // its path as mapped

    bool sought_packages;
    VECTOR(struct dwarf_file) packages, singles;
    VECTOR(struct split_view) views;
    struct text path; // the last that was tried
};

// Gives the whole unit, or else an entry of all zeros, with `path` at where the compiler put its
// file. Its range lists lack the skeleton's base address, and its file numbers are those of the
// skeleton's line table. False when memory runs out. Use it under dwarf_guard_run.
bool split_units_find(struct split_units *splits, const struct symbol_search *search,
                      Dwarf_Die *skeleton, Dwarf_Die *whole);

void split_units_deinit(struct split_units *splits);
