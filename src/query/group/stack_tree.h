// A selection's items, grouped by their stacks: the part of the database's call tree that they
// reach, in the selection's shape, with their costs at its leaves. Time and memory follow that
// part, not the whole tree.
//
// An item with no chain is a stack of one frame. Every node has items under it.
#pragma once

#include "calltree/counted_tree.h"
#include "query/group/series.h"

// The made symbols that every tree has, by their index.
enum {
    MADE_HIDDEN,
    MADE_NO_STACK,
    FIXED_MADE_SYMBOLS,
};

// All zeros is an empty one, and it needs a deinit even after a failure.
struct stack_tree {
    struct counted_tree counted; // all tallies are by path
    VECTOR(uint32_t) path_ids;   // by node: the database's first path that is in it, or 0
    VECTOR(struct frame) frames;
    struct cost whole; // with the items that the shape leaves out
    struct series series;

    // With `series.with_places`, each tally's cost apart by where in its own function it fell.
    struct tuple_table places;       // a tally's number, a symbol and an offset
    VECTOR(struct cost) place_costs; // by the place's number, less one

    // The symbols past the database's stand for no code: the fixed ones, then the keys' values.
    size_t stored_symbols;
    VECTOR(const char *) made_names;

    const struct selection *selection;
    bool keeps_copies; // of a JIT function apart
    size_t path_count;
    uint32_t *by_subject; // while loading
    struct tuple_table frame_contents;
};

// `apart` has keys, or is NULL; a tally's series is one of `stacks->series`, which has those keys.
bool stack_tree_load(struct stack_tree *stacks, const struct selection *selection,
                     const struct key_list *apart, struct error *err);
void stack_tree_deinit(struct stack_tree *stacks);

// The steps of a load, for a caller that scans `stacks->series` itself. A count gives the number of
// a tally, as in tallies.h, or 0 on failure; items share one if they share a stack and a series.
// After the finish that tally's subject is their node. Only a start function drops tallies.
bool stack_tree_begin(struct stack_tree *stacks, const struct selection *selection,
                      const struct key_list *apart, struct error *err);
uint32_t stack_tree_count(struct stack_tree *stacks, const struct item *item, struct error *err);
bool stack_tree_finish(struct stack_tree *stacks, struct error *err);

// Makes all tallies one series, for a roll-up of them together.
void stack_tree_join_series(struct stack_tree *stacks);

// Finds or adds it; 0 if memory ran out. Its file is pooled in `series.texts`.
uint32_t stack_tree_frame(struct stack_tree *stacks, struct frame frame);

static inline struct tree_legend stack_tree_legend(const struct stack_tree *stacks)
{
    return (struct tree_legend){.frames = stacks->frames.items,
                                .symbol_count = stacks->stored_symbols + stacks->made_names.count};
}

// In SQL the made symbols count down from -1.
static inline int64_t stack_tree_symbol_id(const struct stack_tree *stacks, uint32_t symbol)
{
    return symbol < stacks->stored_symbols ? (int64_t)symbol
                                           : (int64_t)stacks->stored_symbols - 1 - symbol;
}
