// One compilation unit's functions and inlined calls, by address.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/range_map.h"

#include <elfutils/libdw.h>

enum {
    SOURCE_MAX_NESTING = 1024, // of namespaces, blocks and inlined calls
};

struct source_scope {
    Dwarf_Die entry;
    const struct source_scope *caller; // what it is inlined into; NULL for a physical function
};

// All zeros is an empty index.
struct source_scopes {
    struct range_map innermost;
    struct arena scopes;
    bool damaged; // some entries could not be read
};

// Walks the unit once. Ranges below `code_start` are of code that the linker discarded.
// `missing_base` is what range lists count from, if the unit does not state it. False when memory
// runs out.
bool source_scopes_read(struct source_scopes *scopes, Dwarf_Die *unit, uint64_t code_start,
                        uint64_t missing_base);

// The innermost scope at the address, or NULL.
const struct source_scope *source_scopes_find(const struct source_scopes *scopes, uint64_t address);

void source_scopes_deinit(struct source_scopes *scopes);
