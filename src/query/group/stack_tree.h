// A selection's items, grouped by their stacks: the part of the database's call tree that they
// reach, with their costs at its leaves. Time and memory follow that part, not the whole tree.
#pragma once

#include "base/containers/string_pool.h"
#include "calltree/counted_tree.h"
#include "query/select/selection.h"

// All zeros is an empty one.
struct stack_tree {
    struct counted_tree counted; // its nodes are in the database's order
    VECTOR(uint32_t) path_ids;   // the database's id of each node
    VECTOR(struct frame) frames;
    size_t symbol_count; // every symbol id is below it
    struct hash_table frames_by_content;
    struct string_pool files;
};

// Fills an empty tree, which needs a deinit even after a failure.
bool stack_tree_load(struct stack_tree *stacks, const struct selection *selection,
                     struct error *err);
void stack_tree_deinit(struct stack_tree *stacks);

static inline struct tree_legend stack_tree_legend(const struct stack_tree *stacks)
{
    return (struct tree_legend){.frames = stacks->frames.items,
                                .symbol_count = stacks->symbol_count};
}

// Appends the event's `leaves`, from the roll-ups, to a WITH clause.
void define_stored_leaves(const struct selection *selection, const char *schema, struct text *sql);

// Starts a query for the call_path_id, symbol_id, samples and period of the selection's items, in
// which a path may come many times. It reads the roll-ups where they serve.
struct rows selected_leaves(const struct selection *selection, struct error *err);
