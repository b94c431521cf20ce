// The series take turns with one set of arrays, and each visits only the entries that it touches.
// So memory does not grow with the series, and a rare one costs little in a large tree.
#include "calltree/rollups.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"

// An array of costs with a bit for each that is in use.
struct sparse_costs {
    struct costs *items;
    uint64_t *used;
    size_t word_count;
};

struct rollup {
    const struct counted_tree *counted;
    const struct tree_shape *shape;
    const struct rollup_visitor *visitor;
    struct sparse_costs paths, functions, chainless, edges;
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

static struct costs *sparse_use(struct sparse_costs *costs, size_t index)
{
    costs->used[index / 64] |= 1ULL << index % 64;
    return &costs->items[index];
}

// Removes the first entry in use from *index on, and sets *index to it.
static bool sparse_take(struct sparse_costs *costs, uint32_t *index, struct costs *taken)
{
    size_t word = *index / 64;
    while (word < costs->word_count && !costs->used[word])
        word++;
    if (word == costs->word_count)
        return false;
    *index = (uint32_t)(word * 64 + __builtin_ctzll(costs->used[word]));
    costs->used[word] &= costs->used[word] - 1;
    *taken = costs->items[*index];
    costs->items[*index] = (struct costs){0};
    return true;
}

// Children have greater ids than their parents, so one pass downwards completes each in turn.
static void sum_subtrees(struct rollup *rollup)
{
    struct sparse_costs *paths = &rollup->paths;
    for (size_t word = paths->word_count; word--;) {
        for (uint64_t to_come = UINT64_MAX; paths->used[word] & to_come;) {
            int bit = 63 - __builtin_clzll(paths->used[word] & to_come);
            to_come = (1ULL << bit) - 1;
            size_t id = word * 64 + bit;
            cost_add(&paths->items[id].total, paths->items[id].self);
            if (id != ROOT_PATH)
                cost_add(&sparse_use(paths, rollup->counted->tree.nodes.items[id].parent)->total,
                         paths->items[id].total);
        }
    }
}

static bool visit_paths(struct rollup *rollup, uint32_t series, struct error *err)
{
    const struct rollup_visitor *visitor = rollup->visitor;
    struct costs path;
    for (uint32_t id = 0; sparse_take(&rollup->paths, &id, &path);) {
        if (visitor->path && !visitor->path(visitor->context, series, id, &path, err))
            return false;
        if (id == ROOT_PATH || !rollup->shape)
            continue;
        const struct node_shape *node = &rollup->shape->nodes[id];
        struct costs *function = sparse_use(&rollup->functions, node->symbol_id);
        cost_add(&function->self, path.self);
        if (!node->recursive)
            cost_add(&function->total, path.total);
        if (visitor->edge && node->edge && !node->edge_repeats)
            cost_add(&sparse_use(&rollup->edges, node->edge)->total, path.total);
    }
    return true;
}

static bool visit_functions(struct rollup *rollup, uint32_t series, struct error *err)
{
    const struct rollup_visitor *visitor = rollup->visitor;
    struct costs function;
    for (uint32_t id = 0; sparse_take(&rollup->functions, &id, &function);) {
        struct cost chainless = rollup->chainless.items[id].self;
        rollup->chainless.items[id].self = (struct cost){0};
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
    struct costs edge;
    for (uint32_t id = 0; sparse_take(&rollup->edges, &id, &edge);)
        if (!visitor->edge(visitor->context, series, &rollup->shape->edges.items[id], edge.total,
                           err))
            return false;
    return true;
}

// The tallies by path, then those of chainless samples, as one list.
static const struct tally *tally_at(const struct counted_tree *counted, size_t index,
                                    bool *chainless)
{
    size_t path_count = counted->by_path.list.count;
    *chainless = index >= path_count;
    return *chainless ? &counted->chainless.list.items[index - path_count]
                      : &counted->by_path.list.items[index];
}

static bool visit_series(struct rollup *rollup, const struct sort_pair *by_series, size_t count,
                         struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        bool chainless;
        const struct tally *tally = tally_at(rollup->counted, by_series[i].value, &chainless);
        if (chainless)
            sparse_use(&rollup->functions, tally->subject);
        cost_add(&sparse_use(chainless ? &rollup->chainless : &rollup->paths, tally->subject)->self,
                 tally->cost);
        if (i + 1 < count && by_series[i + 1].key == tally->series)
            continue;
        sum_subtrees(rollup);
        if (!visit_paths(rollup, tally->series, err) ||
            !visit_functions(rollup, tally->series, err) ||
            !visit_edges(rollup, tally->series, err))
            return false;
    }
    return true;
}

bool roll_up(const struct counted_tree *counted, const struct tree_shape *shape,
             const struct rollup_visitor *visitor, struct error *err)
{
    struct rollup rollup = {.counted = counted, .shape = shape, .visitor = visitor};
    size_t symbol_count = shape ? shape->symbol_count : 0;
    size_t count = counted->by_path.list.count + (shape ? counted->chainless.list.count : 0);
    struct sort_pair *by_series = allocate_array(count + 1, sizeof *by_series);
    for (size_t i = 0; by_series && i < count; i++) {
        bool chainless;
        by_series[i] = (struct sort_pair){tally_at(counted, i, &chainless)->series, i};
    }
    bool ready = by_series && sort_pairs(by_series, count) &&
                 sparse_init(&rollup.paths, counted->tree.nodes.count) &&
                 sparse_init(&rollup.functions, symbol_count) &&
                 sparse_init(&rollup.chainless, symbol_count) &&
                 sparse_init(&rollup.edges, shape ? shape->edges.count : 0);
    bool ok = ready ? visit_series(&rollup, by_series, count, err) : fail_no_memory(err);

    free(by_series);
    sparse_deinit(&rollup.paths);
    sparse_deinit(&rollup.functions);
    sparse_deinit(&rollup.chainless);
    sparse_deinit(&rollup.edges);
    return ok;
}
