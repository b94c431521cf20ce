// What the functions know of a database: its call tree and its symbols, checked and in memory. That
// takes 8 bytes a path. A statement keeps the one that it began with, so they are counted.
#pragma once

#include "calltree/counted_tree.h"
#include "cpstack/symbol_list.h"

struct source_place {
    const char *file; // pooled; NULL if the path has none
    uint32_t line;
    bool has_line;
};

// The copies of a JIT's function are one function.
struct jit_copy {
    uint32_t first;     // the symbol that stands for this one
    bool is_in_several; // DSOs, for the first
};

struct snapshot {
    size_t references;
    struct call_tree tree; // a node's frame is its symbol's id
    struct symbol_list symbols;
    struct jit_copy *copies; // by symbol; NULL if no function has two
    uint64_t fingerprint;    // of the tree

    bool has_read_places;
    struct source_place *places; // by path; NULL if no path has one
    struct string_pool files;
};

// With one reference; NULL on failure.
struct snapshot *snapshot_load(const struct store *store, struct error *err);
// The files and lines, which few queries need.
bool snapshot_read_places(struct snapshot *snapshot, const struct store *store, struct error *err);

static inline struct snapshot *snapshot_keep(struct snapshot *snapshot)
{
    snapshot->references++;
    return snapshot;
}

// Takes NULL too.
void snapshot_release(struct snapshot *snapshot);

static inline size_t snapshot_path_count(const struct snapshot *snapshot)
{
    return snapshot->tree.nodes.count;
}

static inline uint32_t snapshot_parent(const struct snapshot *snapshot, uint32_t path)
{
    return snapshot->tree.nodes.items[path].parent;
}

static inline uint32_t snapshot_symbol(const struct snapshot *snapshot, uint32_t path)
{
    return snapshot->tree.nodes.items[path].frame;
}

// The paths of a stack's frames, the leaf first.
struct chain {
    VECTOR(uint32_t) paths;
};

bool snapshot_climb(const struct snapshot *snapshot, uint32_t path, struct chain *chain,
                    struct error *err);
