// One compilation unit's functions and inlined calls, by address. A C++ unit may have a million
// entries and one sample, so they are read only as far as look-ups need.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/range_map.h"
#include "base/containers/vector.h"

#include <elfutils/libdw.h>

enum {
    SOURCE_MAX_NESTING = 1024, // of namespaces, blocks and inlined calls
};

struct source_scope {
    Dwarf_Die entry;
    const struct source_scope *caller; // what it is inlined into; NULL for a physical function
};

// Set the first three fields, and leave the rest zeros.
struct source_scopes {
    Dwarf_Die unit;
    uint64_t code_start;   // ranges below it are of code that the linker discarded
    uint64_t missing_base; // what range lists count from, if the unit does not state it

    enum scope_reach {
        REACH_NOTHING,
        REACH_UNIT,       // gcc defines nearly all functions here,
        REACH_NAMESPACES, // clang and rustc here,
        REACH_ALL,        // and any may define a method or a lambda in a type or a function
    } listed;
    struct range_map functions;
    VECTOR(struct listed_function *) opened;
    struct arena memory;
    bool damaged; // some entries could not be read
};

// Gives the innermost scope at the address, or NULL. False when memory runs out.
bool source_scopes_find(struct source_scopes *scopes, uint64_t address,
                        const struct source_scope **scope);

void source_scopes_deinit(struct source_scopes *scopes);
