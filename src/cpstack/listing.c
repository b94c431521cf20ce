#include "cpstack/listing.h"

#include "base/containers/sort.h"
#include "calltree/rollups.h"
#include "cpstack/reached_tree.h"

bool list_frames(struct listing *listing, uint32_t path, struct error *err)
{
    uint32_t depth = 0;
    for (uint32_t at = path; at > ROOT_PATH; at = snapshot_parent(listing->snapshot, at))
        depth++;
    if (!vector_reserve(&listing->rows, depth))
        return fail_no_memory(err);
    for (listing->rows.count = depth; depth;
         path = snapshot_parent(listing->snapshot, path), depth--)
        listing->rows.items[depth - 1] = (struct listed_row){
            .symbol = snapshot_symbol(listing->snapshot, path), .path = path, .depth = depth};
    return true;
}

static bool add_function(void *context, uint32_t series, uint32_t symbol, const struct costs *costs,
                         struct cost chainless, struct error *err)
{
    (void)series, (void)chainless;
    struct listed_row row = {
        .symbol = symbol, .self = costs->self.period, .total = costs->total.period};
    return vector_push(&((struct listing *)context)->rows, row) || fail_no_memory(err);
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_cost(const void *left, const void *right)
{
    const struct listed_row *a = left, *b = right;
    return a->self != b->self     ? descending(a->self, b->self)
           : a->total != b->total ? descending(a->total, b->total)
                                  : descending(b->symbol, a->symbol);
}

static bool sum_functions(struct listing *listing, const struct counted_tree *counted,
                          struct error *err)
{
    size_t count = listing->snapshot->symbols.count + MADE_LISTED_SYMBOLS;
    struct tree_shape shape;
    bool ok = tree_shape_init_for_functions(&shape, &counted->tree, count, err) &&
              roll_up(counted, &shape,
                      &(struct rollup_visitor){.context = listing, .function = add_function}, err);
    tree_shape_deinit(&shape);
    return ok;
}

bool list_functions(struct listing *listing, const void *profile, size_t size, struct error *err)
{
    struct reached_tree reached = {0};
    bool ok = reached_tree_build(&reached, listing->snapshot, profile, size, false, err) &&
              sum_functions(listing, &reached.counted, err);
    listing->scale = reached.scale;
    reached_tree_deinit(&reached);
    if (ok && listing->rows.count)
        qsort(listing->rows.items, listing->rows.count, sizeof *listing->rows.items, by_cost);
    return ok;
}

struct tree_node {
    uint64_t self, total;
    uint32_t first_child, next_sibling;
};

static bool keep_costs(void *nodes, uint32_t series, uint32_t id, const struct costs *costs,
                       struct error *err)
{
    (void)series, (void)err;
    ((struct tree_node *)nodes)[id] =
        (struct tree_node){.self = costs->self.period, .total = costs->total.period};
    return true;
}

// Each node goes to the front of its siblings, the cheapest and the latest first.
static bool link_children(struct tree_node *nodes, const struct call_tree *tree)
{
    size_t last = tree->nodes.count - 1, count = last - ROOT_PATH;
    struct sort_pair *order = calloc(count + 1, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct sort_pair){nodes[last - i].total, last - i};
    bool ok = order && sort_pairs(order, count);
    for (size_t i = 0; ok && i < count; i++) {
        struct tree_node *parent = &nodes[tree->nodes.items[order[i].value].parent];
        nodes[order[i].value].next_sibling = parent->first_child;
        parent->first_child = (uint32_t)order[i].value;
    }
    free(order);
    return ok;
}

static void walk_tree(struct listing *listing, const struct reached_tree *reached,
                      const struct tree_node *nodes)
{
    const struct call_node *calls = reached->counted.tree.nodes.items;
    for (uint32_t id = nodes[ROOT_PATH].first_child, depth = 1; id;) {
        listing->rows.items[listing->rows.count++] =
            (struct listed_row){.symbol = calls[id].frame,
                                .path = reached->paths.items[id],
                                .parent = reached->paths.items[calls[id].parent],
                                .depth = depth,
                                .self = nodes[id].self,
                                .total = nodes[id].total};
        if (nodes[id].first_child) {
            id = nodes[id].first_child, depth++;
            continue;
        }
        for (; id != ROOT_PATH && !nodes[id].next_sibling; depth--)
            id = calls[id].parent;
        id = nodes[id].next_sibling;
    }
}

static bool sum_nodes(struct listing *listing, const struct reached_tree *reached,
                      struct error *err)
{
    size_t count = reached->paths.count;
    struct tree_node *nodes = calloc(count, sizeof *nodes);
    if (!nodes)
        return fail_no_memory(err);
    bool ok =
        roll_up(&reached->counted, NULL,
                &(struct rollup_visitor){.context = nodes, .path = keep_costs}, err) &&
        ((link_children(nodes, &reached->counted.tree) && vector_reserve(&listing->rows, count)) ||
         fail_no_memory(err));
    if (ok)
        walk_tree(listing, reached, nodes);
    free(nodes);
    return ok;
}

bool list_tree(struct listing *listing, const void *profile, size_t size, struct error *err)
{
    struct reached_tree reached = {0};
    bool ok = reached_tree_build(&reached, listing->snapshot, profile, size, true, err) &&
              sum_nodes(listing, &reached, err);
    listing->scale = reached.scale;
    reached_tree_deinit(&reached);
    return ok;
}
