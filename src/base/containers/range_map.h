// Disjoint address ranges in order: a process's maps, the kernel's, or a JIT's live code.
//
// It is a balanced tree whose nodes are shared between copies, so a fork costs O(1), and a look-up
// or a change O(log n), however many ranges it covers. All zeros is an empty map. Maps that share
// nodes belong to one thread. After running out of memory a map is only fit for deinit.
#pragma once

#include "base/compiler.h"

struct range {
    uint64_t start, end; // `end` is exclusive
    uint64_t offset;     // where `start` lies in the owner; a range cut on the left keeps it true
    void *owner;
};

struct range_map {
    struct range_node *root;
};

// These return a borrowed range, valid until the map changes, or NULL.
const struct range *range_map_find(const struct range_map *map, uint64_t address);
// The first range that ends after `address`. Pass each result's `end` to walk the map.
const struct range *range_map_next(const struct range_map *map, uint64_t address);

// The changes ignore an empty range, and give false when memory runs out.

// The new range wins, as with mmap: older ones keep their remainders.
bool range_map_overlay(struct range_map *map, struct range range);
// The older ranges win: the new one is split around them, as a kcore segment is.
bool range_map_fill_gaps(struct range_map *map, struct range range);

struct range_map range_map_copy(const struct range_map *map);
void range_map_deinit(struct range_map *map);
