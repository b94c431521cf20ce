// The frames' lines that have been parsed, by their text. All zeros is none.
#pragma once

#include "import/names.h"
#include "import/script_lines.h"

struct known_line {
    struct named_frame named;
    uint64_t offset;
    uint64_t identity; // a hash of all that makes its frame
    uint32_t frame;    // 0 until it is needed as it stands
    uint32_t length;
    unsigned char text[];
};

struct known_lines {
    struct hash_table table;
    struct arena memory;
    size_t bytes;
};

static inline struct known_line *known_lines_find(const struct known_lines *lines,
                                                  struct cursor line, uint64_t hash)
{
    struct hash_search search = {.key = hash};
    for (struct hash_slot *slot; (slot = hash_table_next(&lines->table, &search));) {
        struct known_line *known = slot->pointer;
        if (known->length == cursor_left(&line) && memcmp(known->text, line.at, known->length) == 0)
            return known;
    }
    return NULL;
}

// NULL on failure, which is left in the names' error.
struct known_line *known_lines_add(struct known_lines *lines, struct import_names *names,
                                   struct cursor line, uint64_t hash,
                                   const struct script_frame *frame);
// Forgets all if they take too much memory.
void known_lines_limit(struct known_lines *lines);
void known_lines_deinit(struct known_lines *lines);
