// A process's maps.
#pragma once

#include "base/containers/range_map.h"

struct address_space {
    // Each range's owner is a `struct dso`, and its offset is in the terms of that DSO's symbols.
    struct range_map maps;
    // Spaces with the same version have the same maps, as after a fork, and a change gives a number
    // never used before. So a cache keyed by version and address needs no flushing.
    uint32_t version;
    bool has_jit;
    uint32_t jit_epoch; // the state of all JITs' code that `version` stands for
};
