// One call tree from stacks that have their names already, wherever they come from. It writes the
// DSOs, the symbols, the paths and the roll-ups, and knows nothing of samples or recordings:
//
//     dso = merged_dso(&tree.names, ...); symbol = merged_symbol(&tree.names, ...);
//     path = merged_path(&tree, ROOT_PATH, (struct frame){.symbol_id = symbol}, err); ...
//     merged_tree_count(&tree, event_id, path, symbol, cost, err);
//     merged_tree_write(&tree, workers, &outcome, err);
#pragma once

#include "calltree/counted_tree.h"
#include "export/exporter.h"
#include "merge/merged_names.h"

struct merged_tree {
    struct merged_names names;
    struct counted_tree counted;
    VECTOR(struct frame) frames;
    struct hash_table frames_by_content;
    struct hash_table children; // by parent and frame
};

// Deinit it after a failure too.
bool merged_tree_init(struct merged_tree *tree, struct row_sink *sink, struct error *err);
void merged_tree_deinit(struct merged_tree *tree);

// The child of `parent` for a frame, whose `file` is copied, and whose `inlined_into` is only 0 or
// 1. 0 on failure.
uint32_t merged_path(struct merged_tree *tree, uint32_t parent, struct frame frame,
                     struct error *err);

// Adds the cost of samples that end at `path`, or with path 0, of those in a symbol and no chain.
bool merged_tree_count(struct merged_tree *tree, uint32_t event_id, uint32_t path,
                       uint32_t symbol_id, struct cost cost, struct error *err);

// Also counts the outcome's paths and frames.
bool merged_tree_write(struct merged_tree *tree, struct workers *workers,
                       struct export_outcome *outcome, struct error *err);
