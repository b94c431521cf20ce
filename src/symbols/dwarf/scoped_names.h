// The full names of C++ functions that have no linkage name, as gcc gives none to those that are
// local to a unit: static ones, lambdas, and all that involves an anonymous namespace.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "base/containers/vector.h"

#include <elfutils/libdw.h>

// All zeros is an empty cache. Its keys are the addresses of entries in libdw's memory.
struct scoped_names {
    struct hash_table names;
    struct hash_table families; // where an entry's children are in `children`, and how many
    VECTOR(void *) children;
    struct arena strings;
    bool out_of_memory;
};

// The name of an inlined call's function after those of the namespaces, classes and functions
// around it. NULL in other languages, and when memory runs out. It lasts as long as `names` and
// the DWARF do.
const char *scoped_names_find(struct scoped_names *names, Dwarf_Die *call);

// The entry that tells where that function is defined: the call, or for a lambda its class.
Dwarf_Die scoped_names_definer(struct scoped_names *names, Dwarf_Die call);

void scoped_names_deinit(struct scoped_names *names);
