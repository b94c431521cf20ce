// A return probe replaces the return address, at which an exception that passes through ends the
// program. Probes on the function's return instructions do no such harm.
#pragma once

#include "symbols/binary.h"

enum {
    MOST_EXITS = 16,
};

struct exits {
    uint64_t offsets[MOST_EXITS]; // in the file
    size_t count;
};

// Gives none unless the function at `offset` surely has no other way to return, such as a tail
// call. It reads x86-64 only.
struct exits exits_find(struct binary *binary, uint64_t offset);
