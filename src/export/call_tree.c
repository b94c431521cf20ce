#include "export/call_tree.h"

// About 200 GB of memory by the end of an export; it keeps ids within 32 bits.
enum {
    MOST_CALL_PATHS = 2000000000,
};

bool call_tree_init(struct call_tree *tree, struct error *err)
{
    *tree = (struct call_tree){0};
    while (tree->nodes.count <= ROOT_PATH)
        if (!vector_push(&tree->nodes, (struct call_node){0}))
            return fail_no_memory(err);
    return true;
}

void call_tree_deinit(struct call_tree *tree)
{
    vector_free(&tree->nodes);
    hash_table_deinit(&tree->later_children);
}

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t frame, struct error *err)
{
    uint32_t id = (uint32_t)tree->nodes.count;
    if (id > MOST_CALL_PATHS)
        return FAIL(err, ERROR_INPUT, "more than %d call paths; try --max-stack", MOST_CALL_PATHS);
    if (!vector_push(&tree->nodes, (struct call_node){.parent = parent, .frame = frame}))
        return fail_no_memory(err);
    if (!tree->nodes.items[parent].first_child)
        tree->nodes.items[parent].first_child = id;
    else if (!hash_table_add_number(&tree->later_children, pack_u32(parent, frame), id))
        return fail_no_memory(err);
    return id;
}
