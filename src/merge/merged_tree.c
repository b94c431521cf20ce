#include "merge/merged_tree.h"

#include "calltree/tree_tables.h"

bool merged_tree_init(struct merged_tree *tree, struct row_sink *sink, struct error *err)
{
    *tree = (struct merged_tree){0};
    return merged_names_init(&tree->names, sink, err) && counted_tree_init(&tree->counted, err) &&
           (vector_push(&tree->frames, (struct frame){0}) || fail_no_memory(err));
}

void merged_tree_deinit(struct merged_tree *tree)
{
    merged_names_deinit(&tree->names);
    counted_tree_deinit(&tree->counted);
    vector_free(&tree->frames);
    hash_table_deinit(&tree->frames_by_content);
    hash_table_deinit(&tree->children);
}

// 0 when memory runs out.
static uint32_t intern_frame(struct merged_tree *tree, struct frame frame)
{
    if (frame.file && !(frame.file = string_pool_intern(&tree->names.strings, frame.file)))
        return 0;
    struct hash_search search = {.key = frame_hash(&frame)};
    for (struct hash_slot *slot; (slot = hash_table_next(&tree->frames_by_content, &search));)
        if (frame_equals(&tree->frames.items[slot->number], &frame))
            return (uint32_t)slot->number;
    uint32_t id = (uint32_t)tree->frames.count;
    bool ok = vector_push(&tree->frames, frame) &&
              hash_table_add_number(&tree->frames_by_content, search.key, id);
    return ok ? id : 0;
}

uint32_t merged_path(struct merged_tree *tree, uint32_t parent, struct frame frame,
                     struct error *err)
{
    uint32_t frame_id = intern_frame(tree, frame);
    if (!frame_id)
        return fail_no_memory(err);
    uint64_t key = pack_u32(parent, frame_id);
    uint32_t path = (uint32_t)hash_table_number(&tree->children, key);
    if (path)
        return path;
    path = call_tree_append(&tree->counted.tree, parent, frame_id, err);
    return !path || hash_table_add_number(&tree->children, key, path) ? path : fail_no_memory(err);
}

bool merged_tree_count(struct merged_tree *tree, uint32_t event_id, uint32_t path,
                       uint32_t symbol_id, struct cost cost, struct error *err)
{
    struct tallies *tallies = path ? &tree->counted.by_path : &tree->counted.chainless;
    uint32_t tally = tallies_find(tallies, event_id, path ? path : symbol_id, err);
    if (tally)
        tallies_count(tallies, tally, cost);
    return tally;
}

bool merged_tree_write(struct merged_tree *tree, struct workers *workers,
                       struct export_outcome *outcome, struct error *err)
{
    struct merged_names *names = &tree->names;
    struct tree_legend legend = {tree->frames.items, names->name_hashes.count,
                                 names->name_hashes.items};
    uint64_t *frame_counts = calloc(legend.symbol_count, sizeof *frame_counts);
    if (!frame_counts)
        return fail_no_memory(err);
    bool ok = merged_names_finish(names, err) &&
              write_tree_tables(names->sink, &tree->counted, &legend, workers, frame_counts, err);
    outcome->call_paths = tree->counted.tree.nodes.count - (ROOT_PATH + 1);
    for (size_t id = 0; id < legend.symbol_count; id++) {
        if (id && id == names->truncated_id)
            continue;
        outcome->frames += frame_counts[id];
        outcome->named_frames += names->is_unnamed.items[id] ? 0 : frame_counts[id];
    }
    free(frame_counts);
    return ok;
}
