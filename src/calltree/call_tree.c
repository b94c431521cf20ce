#include "calltree/call_tree.h"

enum {
    MOST_CALL_PATHS = 2000000000, // keeps ids within 32 bits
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
    call_tree_seal(tree);
}

void call_tree_seal(struct call_tree *tree)
{
    vector_free(&tree->last_path);
    hash_table_deinit(&tree->runs);
}

static bool may_grow(const struct call_tree *tree, size_t frame_count, struct error *err)
{
    return tree->nodes.count + frame_count <= MOST_CALL_PATHS ||
           FAIL(err, ERROR_INPUT, "more than %d call paths; try --max-stack", MOST_CALL_PATHS);
}

uint32_t call_tree_append(struct call_tree *tree, uint32_t parent, uint32_t frame,
                          struct error *err)
{
    if (!may_grow(tree, 1, err))
        return 0;
    if (!vector_push(&tree->nodes, (struct call_node){parent, frame}))
        return fail_no_memory(err);
    return (uint32_t)tree->nodes.count - 1;
}

static uint64_t extend_hash(uint64_t hash, uint32_t frame)
{
    hash = (hash + frame) * 0xbf58476d1ce4e5b9U;
    return hash << 32 | hash >> 32;
}

static bool is_child(const struct call_tree *tree, uint64_t node, uint32_t parent, uint32_t frame)
{
    return node < tree->nodes.count && tree->nodes.items[node].parent == parent &&
           tree->nodes.items[node].frame == frame;
}

// 0 if there is none.
static uint32_t find_child(const struct call_tree *tree, uint32_t parent, struct path_step step)
{
    if (is_child(tree, parent + 1, parent, step.frame))
        return parent + 1;
    struct hash_search search = {.key = step.hash};
    for (struct hash_slot *slot; (slot = hash_table_next(&tree->runs, &search));)
        if (is_child(tree, slot->number, parent, step.frame))
            return (uint32_t)slot->number;
    return 0;
}

// Fills in the steps from `depth` on, but for their nodes, and fetches what finding those will
// read.
static void plan_steps(struct call_tree *tree, const uint32_t *frames, size_t depth, size_t count)
{
    struct path_step *path = tree->last_path.items;
    uint64_t hash = depth ? path[depth - 1].hash : 0;
    for (size_t i = depth; i < count; i++) {
        hash = extend_hash(hash, frames[i]);
        path[i] = (struct path_step){.hash = hash, .frame = frames[i]};
        prefetch(hash_table_home(&tree->runs, hash));
    }
    for (size_t i = depth; tree->runs.slots && i < count; i++) {
        const struct hash_slot *home = hash_table_home(&tree->runs, path[i].hash);
        prefetch(&tree->nodes.items[home->number * (home->key == path[i].hash)]);
    }
}

uint32_t call_tree_add(struct call_tree *tree, const uint32_t *frames, size_t count,
                       struct error *err)
{
    if (!may_grow(tree, count, err))
        return 0;
    if (!vector_reserve(&tree->last_path, count) ||
        !vector_reserve(&tree->nodes, tree->nodes.count + count))
        return fail_no_memory(err);

    struct path_step *path = tree->last_path.items;
    size_t depth = 0, shared = min_u64(count, tree->last_path.count);
    while (depth < shared && path[depth].frame == frames[depth])
        depth++;
    tree->last_path.count = depth;
    plan_steps(tree, frames, depth, count);

    uint32_t node = depth ? path[depth - 1].node : ROOT_PATH;
    for (uint32_t child; depth < count && (child = find_child(tree, node, path[depth]));)
        node = path[depth++].node = child;
    if (depth < count && !hash_table_add_number(&tree->runs, path[depth].hash, tree->nodes.count))
        return fail_no_memory(err);
    for (; depth < count; depth++) {
        tree->nodes.items[tree->nodes.count] = (struct call_node){node, frames[depth]};
        node = path[depth].node = (uint32_t)tree->nodes.count++;
    }
    tree->last_path.count = count;
    return node;
}
