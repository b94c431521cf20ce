// The series take turns with one set of arrays, and each visits only the entries that it touches.
// So memory does not grow with the series, and a rare one costs little in a large tree.
#include "calltree/rollups.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"

// An array of costs with a bit for each that is in use.
struct sparse_costs {
    struct cost *items;
    uint64_t *used;
    size_t word_count;
};

struct rollup {
    const struct counted_tree *counted;
    const struct tree_shape *shape;
    const struct rollup_visitor *visitor;
    // Only totals have an array by path, since that is most of the memory.
    struct sparse_costs paths, functions, selves, chainless, edges;
    const struct sort_pair *next_leaf, *leaves_end; // the series' tallies by path
};

static bool sparse_init(struct sparse_costs *costs, size_t count)
{
    costs->word_count = count / 64 + 1;
    costs->items = allocate_array(count + 1, sizeof *costs->items);
    costs->used = allocate_array(costs->word_count, sizeof *costs->used);
    return costs->items && costs->used;
}

static void sparse_deinit(struct sparse_costs *costs)
{
    free(costs->items);
    free(costs->used);
}

static struct cost *sparse_use(struct sparse_costs *costs, size_t index)
{
    costs->used[index / 64] |= 1ULL << index % 64;
    return &costs->items[index];
}

static struct cost sparse_remove(struct sparse_costs *costs, size_t index)
{
    struct cost cost = costs->items[index];
    costs->used[index / 64] &= ~(1ULL << index % 64);
    costs->items[index] = (struct cost){0};
    return cost;
}

// Removes the first entry in use from *index on, and sets *index to it.
static bool sparse_take(struct sparse_costs *costs, uint32_t *index, struct cost *taken)
{
    size_t word = *index / 64;
    while (word < costs->word_count && !costs->used[word])
        word++;
    if (word == costs->word_count)
        return false;
    *index = (uint32_t)(word * 64 + __builtin_ctzll(costs->used[word]));
    *taken = sparse_remove(costs, *index);
    return true;
}

// Children have greater ids than their parents, so one pass downwards completes each in turn.
static void sum_subtrees(struct rollup *rollup)
{
    const struct call_tree *tree = &rollup->counted->tree;
    struct sparse_costs *paths = &rollup->paths;
    for (size_t word = paths->word_count; word--;) {
        for (uint64_t to_come = UINT64_MAX; paths->used[word] & to_come;) {
            int bit = 63 - __builtin_clzll(paths->used[word] & to_come);
            to_come = (1ULL << bit) - 1;
            size_t id = word * 64 + bit;
            prefetch(&paths->items[call_tree_parent(tree, id - NODES_FETCHED_AHEAD)]);
            if (id != ROOT_PATH)
                cost_add(sparse_use(paths, tree->nodes.items[id].parent), paths->items[id]);
        }
    }
}

// The tallies by path, then those of chainless samples, as one list.
static const struct tally *tally_at(const struct counted_tree *counted, size_t index)
{
    size_t path_count = counted->by_path.list.count;
    return index < path_count ? &counted->by_path.list.items[index]
                              : &counted->chainless.list.items[index - path_count];
}

// Paths must be asked for in order.
static struct cost take_self(struct rollup *rollup, uint32_t path)
{
    struct cost self = {0};
    for (; rollup->next_leaf < rollup->leaves_end && (uint32_t)rollup->next_leaf->key == path;
         rollup->next_leaf++)
        cost_add(&self, tally_at(rollup->counted, rollup->next_leaf->value)->cost);
    return self;
}

static bool visit_paths(struct rollup *rollup, uint32_t series, struct error *err)
{
    const struct rollup_visitor *visitor = rollup->visitor;
    struct costs path;
    for (uint32_t id = 0; sparse_take(&rollup->paths, &id, &path.total);) {
        path.self = take_self(rollup, id);
        if (visitor->path && !visitor->path(visitor->context, series, id, &path, err))
            return false;
        if (id == ROOT_PATH || !rollup->shape)
            continue;
        const struct node_shape *node = &rollup->shape->nodes[id];
        cost_add(sparse_use(&rollup->selves, node->symbol_id), path.self);
        if (!node->recursive)
            cost_add(sparse_use(&rollup->functions, node->symbol_id), path.total);
        if (visitor->edge && node->edge && !node->edge_repeats)
            cost_add(sparse_use(&rollup->edges, node->edge), path.total);
    }
    return true;
}

static bool visit_functions(struct rollup *rollup, uint32_t series, struct error *err)
{
    const struct rollup_visitor *visitor = rollup->visitor;
    struct costs function;
    for (uint32_t id = 0; sparse_take(&rollup->functions, &id, &function.total);) {
        struct cost chainless = sparse_remove(&rollup->chainless, id);
        function.self = sparse_remove(&rollup->selves, id);
        cost_add(&function.self, chainless);
        cost_add(&function.total, chainless);
        if (visitor->function &&
            !visitor->function(visitor->context, series, id, &function, chainless, err))
            return false;
    }
    return true;
}

static bool visit_edges(struct rollup *rollup, uint32_t series, struct error *err)
{
    const struct rollup_visitor *visitor = rollup->visitor;
    struct cost edge;
    for (uint32_t id = 0; rollup->shape && sparse_take(&rollup->edges, &id, &edge);)
        if (!visitor->edge(visitor->context, series, &rollup->shape->edges.items[id], edge, err))
            return false;
    return true;
}

// `ordered` has each tally's series and path, and its index. A chainless one's path comes last.
static bool visit_series(struct rollup *rollup, const struct sort_pair *ordered, size_t count,
                         struct error *err)
{
    rollup->next_leaf = ordered;
    for (size_t i = 0; i < count; i++) {
        const struct tally *tally = tally_at(rollup->counted, ordered[i].value);
        bool is_chainless =
            rollup->shape && ordered[i].value >= rollup->counted->by_path.list.count;
        uint32_t subject =
            is_chainless ? tree_shape_function(rollup->shape, tally->subject) : tally->subject;
        if (is_chainless)
            sparse_use(&rollup->functions, subject);
        cost_add(sparse_use(is_chainless ? &rollup->chainless : &rollup->paths, subject),
                 tally->cost);
        if (i + 1 < count && ordered[i + 1].key >> 32 == tally->series)
            continue;
        rollup->leaves_end = ordered + i + 1;
        sum_subtrees(rollup);
        if (!visit_paths(rollup, tally->series, err) ||
            !visit_functions(rollup, tally->series, err) ||
            !visit_edges(rollup, tally->series, err))
            return false;
        rollup->next_leaf = rollup->leaves_end;
    }
    return true;
}

bool roll_up(const struct counted_tree *counted, const struct tree_shape *shape,
             const struct rollup_visitor *visitor, struct error *err)
{
    struct rollup rollup = {.counted = counted, .shape = shape, .visitor = visitor};
    size_t symbol_count = shape ? shape->symbol_count : 0;
    size_t count = counted->by_path.list.count + (shape ? counted->chainless.list.count : 0);
    struct sort_pair *ordered = allocate_array(count + 1, sizeof *ordered);
    for (size_t i = 0; ordered && i < count; i++) {
        const struct tally *tally = tally_at(counted, i);
        size_t path = i < counted->by_path.list.count ? tally->subject : counted->tree.nodes.count;
        ordered[i] = (struct sort_pair){pack_u32(tally->series, (uint32_t)path), i};
    }
    bool ready = ordered && sort_pairs(ordered, count) &&
                 sparse_init(&rollup.paths, counted->tree.nodes.count) &&
                 sparse_init(&rollup.functions, symbol_count) &&
                 sparse_init(&rollup.selves, symbol_count) &&
                 sparse_init(&rollup.chainless, symbol_count) &&
                 sparse_init(&rollup.edges, shape ? shape->edges.count : 0);
    bool ok = ready ? visit_series(&rollup, ordered, count, err) : fail_no_memory(err);

    free(ordered);
    sparse_deinit(&rollup.paths);
    sparse_deinit(&rollup.functions);
    sparse_deinit(&rollup.selves);
    sparse_deinit(&rollup.chainless);
    sparse_deinit(&rollup.edges);
    return ok;
}
