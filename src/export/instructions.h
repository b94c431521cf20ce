// With --annotate: the rows of `instructions`, for each function in which a sample fell. While
// records arrive it only notes where; the code is read after the last.
#pragma once

#include "export/core.h"

// All zeros is none.
struct sampled_places {
    struct hash_table seen; // from a symbol's id and an offset in it, to the index below + 1
    VECTOR(uint64_t) ips;
};

bool sampled_places_add(struct sampled_places *places, const struct resolved_sample *sample,
                        struct error *err);
void sampled_places_deinit(struct sampled_places *places);

bool write_instructions(struct export_core *core, const struct sampled_places *places,
                        struct error *err);
