// The parts of a stack tree, which its loading and its reshaping fill.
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

// Finds or adds it; 0 if memory ran out. Its file is pooled in `series.texts`.
static inline uint32_t stack_tree_frame(struct stack_tree *stacks, struct frame frame)
{
    uint64_t content[] = {pack_u32(frame.line, frame.symbol_id), word_of_text(frame.file),
                          frame.in_kernel};
    uint32_t id = tuple_number(&stacks->frame_contents, content);
    return id < stacks->frames.count || vector_push(&stacks->frames, frame) ? id : 0;
}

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
