// From the names that a profile spells out to the writer's DSOs, symbols and frames. A function is
// its name in its DSO, since these formats do not say where it starts.
#pragma once

#include "base/containers/tuple_table.h"
#include "import/words.h"
#include "profile/profile_writer.h"

enum {
    HOST_ID = 1, // of the one recording, and of its one machine
};

// Set the first three fields, and leave the rest zero.
struct import_names {
    struct profile_writer *profile;
    bool demangles;
    struct error *err;

    bool has_lines, has_inlines;
    struct tuple_table dso_keys, symbol_keys;
    VECTOR(uint32_t) dso_ids, symbol_ids; // by the keys' numbers, less one
    struct text scratch;
    struct arena strings;
};

// All text is from names_keep, or NULL.
struct named_frame {
    uint32_t dso_id;
    const char *name, *linkage_name;
    const char *file;
    uint32_t line, start_line;
    uint64_t address; // stands in for a missing name
    bool is_inlined;
};

void names_init(struct import_names *names);
void names_deinit(struct import_names *names);

// A copy that lasts, and is the same for equal text. NULL on failure.
const char *names_keep(struct import_names *names, struct cursor text);

// `address` is any in it. The id is 0 for a path that says nothing.
bool names_dso(struct import_names *names, struct cursor path, const char *build_id,
               uint64_t address, uint32_t *id);

// A hash that is equal for those, without a line, that give one frame.
uint64_t names_identity(const struct named_frame *named);

// These give the writer's frame, or 0 on failure.
uint32_t names_frame(struct import_names *names, const struct named_frame *named);
uint32_t names_truncated(struct import_names *names);
