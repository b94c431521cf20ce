// A database's call tree, with the content key of each frame and stack. It is read as a merge
// reads it, so that what shares a key here is one there.
#pragma once

#include "fleet/row_binary.h"
#include "merge/recordings.h"
#include "profile/profile_writer.h"

// All zeros to begin with. It must not move, and needs a deinit even after a failure.
struct keyed_tree {
    struct merge_input input;
    struct merged_recordings recordings;
    struct diagnostics remarks;    // of a merge, of which there is none
    struct profile_writer profile; // never finished

    VECTOR(struct content_key) dso_keys, symbol_keys, frame_keys, path_keys; // by the profile's ids
};

bool keyed_tree_read(struct keyed_tree *keyed, const struct store *store, struct error *err);
void keyed_tree_deinit(struct keyed_tree *keyed);

// A stack is a path of the tree, doubled, plus 1 if it stands for samples that have no chain.
static inline uint32_t path_of_stack(uint32_t stack)
{
    return stack / 2;
}

// The stack of an item with the database's path or, if that is 0, its symbol. 0 on failure.
uint32_t keyed_tree_stack(struct keyed_tree *keyed, int64_t path, int64_t symbol_id,
                          struct error *err);

// After the last of those, and before the next three.
bool keyed_tree_make_keys(struct keyed_tree *keyed, struct error *err);

struct content_key keyed_tree_stack_key(const struct keyed_tree *keyed, uint32_t stack);
// These append a row of `stacks` or of `frames`.
void put_stack(struct text *rows, const struct keyed_tree *keyed, uint32_t stack, uint64_t day);
void put_frame(struct text *rows, const struct keyed_tree *keyed, uint32_t frame, uint64_t day);
