#include "calltree/tree_shape.h"

#include "base/containers/memory.h"

// Fills `order` with the nodes by their preorder number, which counts from 1 as ids do.
static void number_nodes(struct tree_shape *shape, const struct call_tree *tree, uint32_t *order)
{
    const struct call_node *nodes = tree->nodes.items;
    uint32_t count = (uint32_t)tree->nodes.count;

    // Until a node is numbered, its `preorder` holds how many descendants it has.
    for (uint32_t id = count - 1; id > ROOT_PATH; id--) {
        prefetch(&shape->nodes[call_tree_parent(tree, id - NODES_FETCHED_AHEAD)]);
        shape->nodes[nodes[id].parent].preorder += shape->nodes[id].preorder + 1;
    }

    // A parent's `preorder_end` grows as it hands a range to each child.
    for (uint32_t id = ROOT_PATH; id < count; id++) {
        prefetch(&shape->nodes[call_tree_parent(tree, id + NODES_FETCHED_AHEAD)]);
        struct node_shape *node = &shape->nodes[id], *parent = &shape->nodes[nodes[id].parent];
        uint32_t descendants = node->preorder;
        node->preorder = node->preorder_end = parent->preorder_end + 1;
        parent->preorder_end = node->preorder + descendants;
        order[node->preorder] = id;
    }
}

static bool find_edges(struct tree_shape *shape, const struct call_tree *tree,
                       const struct tree_legend *legend)
{
    struct hash_table edge_ids = {0};
    shape->function_ids = legend->function_ids;
    bool ok = vector_push(&shape->edges, (struct call_edge){0});
    for (size_t id = ROOT_PATH + 1; ok && id < tree->nodes.count; id++) {
        prefetch(&shape->nodes[call_tree_parent(tree, id + NODES_FETCHED_AHEAD)]);
        const struct call_node *node = &tree->nodes.items[id];
        struct call_edge edge = {
            .caller = shape->nodes[node->parent].symbol_id,
            .callee = tree_shape_function(shape, legend->frames[node->frame].symbol_id)};
        shape->nodes[id].symbol_id = edge.callee;
        uint32_t gap = legend->gap_symbol;
        if (node->parent == ROOT_PATH || (gap && (edge.caller == gap || edge.callee == gap)))
            continue;
        uint64_t key = pack_u32(edge.caller, edge.callee);
        uint64_t number = hash_table_number(&edge_ids, key);
        if (!number) {
            number = shape->edges.count;
            ok = number <= MOST_EDGES && vector_push(&shape->edges, edge) &&
                 hash_table_add_number(&edge_ids, key, number);
        }
        shape->nodes[id].edge = number & MOST_EDGES;
    }
    hash_table_deinit(&edge_ids);
    return ok;
}

// In preorder, a node lies inside an earlier one's subtree if that subtree has not yet ended.
static bool is_inside(uint32_t *open_until, const struct node_shape *node)
{
    if (node->preorder <= *open_until)
        return true;
    *open_until = node->preorder_end;
    return false;
}

static bool begin_shape(struct tree_shape *shape, const struct call_tree *tree, size_t symbol_count)
{
    *shape = (struct tree_shape){.nodes = allocate_array(tree->nodes.count, sizeof *shape->nodes),
                                 .symbol_count = symbol_count};
    return shape->nodes;
}

// The nodes have their symbols and edges.
static bool find_repeats(struct tree_shape *shape, const struct call_tree *tree)
{
    size_t count = tree->nodes.count;
    uint32_t *order = allocate_array(count + NODES_FETCHED_AHEAD, sizeof *order);
    uint32_t *function_open_until = allocate_array(shape->symbol_count, sizeof(uint32_t));
    bool ok = order && function_open_until;
    if (ok)
        number_nodes(shape, tree, order);
    for (size_t position = ROOT_PATH + 1; ok && position < count; position++) {
        prefetch(&shape->nodes[order[position + NODES_FETCHED_AHEAD]]);
        struct node_shape *node = &shape->nodes[order[position]];
        node->recursive = is_inside(&function_open_until[node->symbol_id], node);
        node->edge_repeats =
            node->edge && is_inside(&shape->edges.items[node->edge].open_until, node);
    }
    free(order);
    free(function_open_until);
    return ok;
}

bool tree_shape_init(struct tree_shape *shape, const struct call_tree *tree,
                     const struct tree_legend *legend, struct error *err)
{
    return (begin_shape(shape, tree, legend->symbol_count) && find_edges(shape, tree, legend) &&
            find_repeats(shape, tree)) ||
           fail_no_memory(err);
}

bool tree_shape_init_for_functions(struct tree_shape *shape, const struct call_tree *tree,
                                   size_t symbol_count, struct error *err)
{
    bool ok = begin_shape(shape, tree, symbol_count);
    for (size_t id = ROOT_PATH + 1; ok && id < tree->nodes.count; id++)
        shape->nodes[id].symbol_id = tree->nodes.items[id].frame;
    return (ok && find_repeats(shape, tree)) || fail_no_memory(err);
}

void tree_shape_deinit(struct tree_shape *shape)
{
    free(shape->nodes);
    vector_free(&shape->edges);
}
