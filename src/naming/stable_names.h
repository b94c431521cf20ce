// The name by which a function is the same in other builds, checkouts and runs.
//
// Some parts of a name always vary, and go (name_parts.h). A script's folder and a function's place
// in its file vary too, but may be all that tells two functions apart. So names are settled
// together, and keep as much as is needed to tell apart those that were seen in one recording.
#pragma once

#include "base/containers/vector.h"
#include "naming/name_parts.h"

struct seen_name {
    const char *name;
    uint64_t recording;
    struct name_parts parts;
    const char *file; // as much of the path as stays
    uint32_t line;    // that the stable name has, or 0 if it needs no place
    const char *stable;
};

// All zeros is an empty one.
struct stable_names {
    VECTOR(struct seen_name) seen;
    struct hash_table by_name; // of those that change: the pooled name, to its stable one
    struct string_pool pool;
    struct text scratch;
};

// These two give false when memory runs out. `recording` is any number of its own.
bool stable_names_add(struct stable_names *names, uint64_t recording, const char *name);
// Once, after the last has been added.
bool stable_names_settle(struct stable_names *names);

// A function that was seen under one name alone keeps that name, and so does one that was not seen.
const char *stable_name(const struct stable_names *names, const char *name);

// Appends some letters that all names of the same function contain, to search for them.
void stable_name_clue(const char *name, struct text *clue);

void stable_names_deinit(struct stable_names *names);
