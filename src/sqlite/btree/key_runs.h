// Sorts the keys of an index that are too many for memory. They wait in sorted runs, in a nameless
// file beside the output, and are merged at the end, with a small buffer for each run.
#pragma once

#include "base/containers/sort.h"
#include "sqlite/btree/btree.h"

// Flipping this bit makes signed values sort as unsigned ones.
#define KEY_SIGN_BIAS ((uint64_t)1 << 63)

static inline struct sort_pair pair_of_key(struct btree_key key)
{
    return (struct sort_pair){(uint64_t)key.value ^ KEY_SIGN_BIAS, (uint64_t)key.rowid};
}

static inline struct btree_key key_of_pair(struct sort_pair pair)
{
    return (struct btree_key){(int64_t)(pair.key ^ KEY_SIGN_BIAS), (int64_t)pair.value};
}

// All zeros is no runs.
struct key_runs {
    VECTOR(struct key_run *) heap; // once the merge begins, by next pair
    bool has_file;
    int fd;
    uint64_t file_size;
};

// Sorts and stores `pairs`, whose rowids ascend.
bool key_runs_add(struct key_runs *runs, const struct output_file *output, struct sort_pair *pairs,
                  size_t count, struct error *err);

// Adds all the keys to `index`.
bool key_runs_merge(struct key_runs *runs, struct btree *index, struct error *err);

void key_runs_deinit(struct key_runs *runs);
