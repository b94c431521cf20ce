// The rows of a function that gives a table.
#pragma once

#include "cpstack/snapshot.h"
#include "cpstack/weights.h"

// Past the database's symbols come these, named as in the reports.
enum {
    LISTED_NO_STACK, // the weight of path 0
    LISTED_HIDDEN, // that of the root, which is what stack_trim leaves of a stack that all matches
    MADE_LISTED_SYMBOLS,
};

struct listed_row {
    uint32_t symbol, path, parent, depth;
    uint64_t self, total;
};

struct listing {
    struct snapshot *snapshot;
    struct weight_scale scale;
    VECTOR(struct listed_row) rows;
};

// These add to the rows. The outermost frame comes first.
bool list_frames(struct listing *listing, uint32_t path, struct error *err);
// The most costly by itself comes first.
bool list_functions(struct listing *listing, const void *profile, size_t size, struct error *err);
// Depth first, the most costly child first. The snapshot must have read its places.
bool list_tree(struct listing *listing, const void *profile, size_t size, struct error *err);
