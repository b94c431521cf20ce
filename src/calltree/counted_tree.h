// A call tree with the samples counted at its leaves: all that the roll-ups are made from, whether
// it comes from a recording, from a database's filtered samples or from several databases.
#pragma once

#include "calltree/call_tree.h"
#include "calltree/tallies.h"

// What a node stands for: a function, and with --lines a line in it.
struct frame {
    uint64_t ip;      // only where nothing is mapped
    const char *file; // NULL if unknown or not asked for
    uint32_t line;
    uint32_t symbol_id;
    uint32_t inlined_into; // a frame; 0 for a physical function
    bool in_kernel;
};

// These two take files by their address, so intern them.
static inline uint64_t frame_hash(const struct frame *frame)
{
    uint64_t hash = hash_integer(hash_integer(frame->ip) + (uintptr_t)frame->file);
    hash = hash_integer(hash + pack_u32(frame->inlined_into, frame->in_kernel));
    return hash + pack_u32(frame->line, frame->symbol_id);
}

static inline bool frame_equals(const struct frame *a, const struct frame *b)
{
    return a->symbol_id == b->symbol_id && a->ip == b->ip && a->file == b->file &&
           a->line == b->line && a->inlined_into == b->inlined_into && a->in_kernel == b->in_kernel;
}

// Gives the numbers in a tree their meaning. All is borrowed.
struct tree_legend {
    const struct frame *frames; // frame 0 is the root's
    size_t symbol_count;
    const uint64_t *name_hashes;  // by symbol; only `call_path_info` needs them
    const uint32_t *function_ids; // by symbol: the first of its copies; NULL if each is its own
    uint32_t gap_symbol;          // that of [skipped], which no edge touches; or 0
};

struct counted_tree {
    struct call_tree tree;
    struct tallies by_path;
    struct tallies chainless; // the samples that have no path, by their own symbol
};

// Deinit it after a failure too.
static inline bool counted_tree_init(struct counted_tree *counted, struct error *err)
{
    *counted = (struct counted_tree){0};
    return call_tree_init(&counted->tree, err);
}

static inline void counted_tree_deinit(struct counted_tree *counted)
{
    call_tree_deinit(&counted->tree);
    tallies_deinit(&counted->by_path);
    tallies_deinit(&counted->chainless);
}
