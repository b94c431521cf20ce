// The events take turns with one set of arrays, and each visits only the entries that it touches.
// So memory does not grow with the events, and a rare event costs little in a large tree.
#include "calltree/rollups.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"

struct sum {
    uint64_t samples, period;
};

struct sums {
    struct sum self, total;
};

// An array of sums with a bit for each that is in use.
struct sparse_sums {
    struct sums *items;
    uint64_t *used;
    size_t word_count;
};

struct output {
    struct row_batch rows;
    int64_t last_id;
};

struct rollup {
    const struct call_tree *tree;
    const struct tree_shape *shape;
    uint64_t *frame_counts;
    struct sparse_sums paths, functions, chainless, edges;
    struct output path_rows, function_rows, edge_rows;
};

static bool sparse_init(struct sparse_sums *sums, size_t count)
{
    sums->word_count = count / 64 + 1;
    sums->items = allocate_array(count, sizeof *sums->items);
    sums->used = allocate_array(sums->word_count, sizeof *sums->used);
    return sums->items && sums->used;
}

static void sparse_deinit(struct sparse_sums *sums)
{
    free(sums->items);
    free(sums->used);
}

static struct sums *sparse_use(struct sparse_sums *sums, size_t index)
{
    sums->used[index / 64] |= 1ULL << index % 64;
    return &sums->items[index];
}

// Removes the first entry in use from *index on, and sets *index to it.
static bool sparse_take(struct sparse_sums *sums, size_t *index, struct sums *taken)
{
    size_t word = *index / 64;
    while (word < sums->word_count && !sums->used[word])
        word++;
    if (word == sums->word_count)
        return false;
    *index = word * 64 + __builtin_ctzll(sums->used[word]);
    sums->used[word] &= sums->used[word] - 1;
    *taken = sums->items[*index];
    sums->items[*index] = (struct sums){0};
    return true;
}

static void add(struct sum *sum, struct sum more)
{
    sum->samples += more.samples;
    sum->period += more.period;
}

// Children have greater ids than their parents, so one pass downwards completes each in turn.
static void sum_subtrees(struct rollup *rollup)
{
    struct sparse_sums *paths = &rollup->paths;
    for (size_t word = paths->word_count; word--;) {
        for (uint64_t to_come = UINT64_MAX; paths->used[word] & to_come;) {
            int bit = 63 - __builtin_clzll(paths->used[word] & to_come);
            to_come = (1ULL << bit) - 1;
            size_t id = word * 64 + bit;
            add(&paths->items[id].total, paths->items[id].self);
            if (id != ROOT_PATH)
                add(&sparse_use(paths, rollup->tree->nodes.items[id].parent)->total,
                    paths->items[id].total);
        }
    }
}

static bool write_paths(struct rollup *rollup, uint32_t event_id, struct error *err)
{
    struct output *out = &rollup->path_rows;
    struct sums path;
    for (size_t id = 0; sparse_take(&rollup->paths, &id, &path);) {
        int64_t row_id = ++out->last_id;
        if (!ADD_ROW(&out->rows, err, row_id, event_id, id, path.self.samples, path.self.period,
                     path.total.samples, path.total.period))
            return false;
        if (id == ROOT_PATH)
            continue;
        const struct node_shape *node = &rollup->shape->nodes[id];
        struct sums *function = sparse_use(&rollup->functions, node->symbol_id);
        rollup->frame_counts[node->symbol_id] += path.total.samples;
        add(&function->self, path.self);
        if (!node->recursive)
            add(&function->total, path.total);
        if (node->edge && !node->edge_repeats)
            add(&sparse_use(&rollup->edges, node->edge)->total, path.total);
    }
    return true;
}

static bool write_functions(struct rollup *rollup, uint32_t event_id, struct error *err)
{
    struct output *out = &rollup->function_rows;
    struct sums function;
    for (size_t id = 0; sparse_take(&rollup->functions, &id, &function);) {
        struct sum chainless = rollup->chainless.items[id].self;
        rollup->chainless.items[id].self = (struct sum){0};
        rollup->frame_counts[id] += chainless.samples;
        add(&function.self, chainless);
        add(&function.total, chainless);
        int64_t row_id = ++out->last_id;
        if (!ADD_ROW(&out->rows, err, row_id, event_id, id, function.self.samples,
                     function.self.period, function.total.samples, function.total.period,
                     chainless.samples, chainless.period))
            return false;
    }
    return true;
}

static bool write_edges(struct rollup *rollup, uint32_t event_id, struct error *err)
{
    struct output *out = &rollup->edge_rows;
    struct sums sums;
    for (size_t id = 0; sparse_take(&rollup->edges, &id, &sums);) {
        const struct call_edge *edge = &rollup->shape->edges.items[id];
        int64_t row_id = ++out->last_id;
        if (!ADD_ROW(&out->rows, err, row_id, event_id, edge->caller, edge->callee,
                     sums.total.samples, sums.total.period))
            return false;
    }
    return true;
}

// The tallies by path, then those of chainless samples, as one list.
static const struct tally *tally_at(const struct stacks *stacks, size_t index, bool *chainless)
{
    size_t path_count = stacks->by_path.list.count;
    *chainless = index >= path_count;
    return *chainless ? &stacks->chainless.list.items[index - path_count]
                      : &stacks->by_path.list.items[index];
}

static bool write_events(struct rollup *rollup, const struct stacks *stacks,
                         const struct sort_pair *by_event, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        bool chainless;
        const struct tally *tally = tally_at(stacks, by_event[i].value, &chainless);
        if (chainless)
            sparse_use(&rollup->functions, tally->subject);
        sparse_use(chainless ? &rollup->chainless : &rollup->paths, tally->subject)->self =
            (struct sum){tally->samples, tally->period};
        if (i + 1 < count && by_event[i + 1].key == tally->event_id)
            continue;
        sum_subtrees(rollup);
        if (!write_paths(rollup, tally->event_id, err) ||
            !write_functions(rollup, tally->event_id, err) ||
            !write_edges(rollup, tally->event_id, err))
            return false;
    }
    return row_batch_finish(&rollup->path_rows.rows, err) &&
           row_batch_finish(&rollup->function_rows.rows, err) &&
           row_batch_finish(&rollup->edge_rows.rows, err);
}

bool write_rollups(struct row_sink *sink, const struct stacks *stacks,
                   const struct tree_shape *shape, uint64_t *frame_counts, struct error *err)
{
    struct rollup rollup = {
        .tree = &stacks->tree,
        .shape = shape,
        .frame_counts = frame_counts,
        .path_rows.rows = {.sink = sink, .table = TABLE_CALL_PATH_TOTALS, .column_count = 7},
        .function_rows.rows = {.sink = sink, .table = TABLE_FUNCTION_TOTALS, .column_count = 9},
        .edge_rows.rows = {.sink = sink, .table = TABLE_EDGE_TOTALS, .column_count = 6},
    };
    size_t symbol_count = stacks->frames->symbols->symbols.count;
    size_t count = stacks->by_path.list.count + stacks->chainless.list.count;
    struct sort_pair *by_event = allocate_array(count + 1, sizeof *by_event);
    for (size_t i = 0; by_event && i < count; i++) {
        bool chainless;
        by_event[i] = (struct sort_pair){tally_at(stacks, i, &chainless)->event_id, i};
    }
    bool ready = by_event && sort_pairs(by_event, count) &&
                 sparse_init(&rollup.paths, stacks->tree.nodes.count) &&
                 sparse_init(&rollup.functions, symbol_count) &&
                 sparse_init(&rollup.chainless, symbol_count) &&
                 sparse_init(&rollup.edges, shape->edges.count);
    bool ok = ready ? write_events(&rollup, stacks, by_event, count, err) : fail_no_memory(err);

    free(by_event);
    sparse_deinit(&rollup.paths);
    sparse_deinit(&rollup.functions);
    sparse_deinit(&rollup.chainless);
    sparse_deinit(&rollup.edges);
    row_batch_deinit(&rollup.path_rows.rows);
    row_batch_deinit(&rollup.function_rows.rows);
    row_batch_deinit(&rollup.edge_rows.rows);
    return ok;
}
