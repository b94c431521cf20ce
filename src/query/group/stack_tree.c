// Until the nodes are known, a tally's subject is a path's id or, past those, a symbol's. For each
// subject `by_subject` holds in turn its first tally, whether it is reached, and its node.
#include "query/group/stack_tree.h"

#include "query/group/reshape.h"
#include "store/table_pages.h"

enum {
    ROWS_WORTH_A_SEEK = 16,
};

static bool fail_as_damaged(const struct stack_tree *stacks, const char *cause, struct error *err)
{
    return store_fail_damaged(&stacks->selection->store, cause, err);
}

#define NO_TREE "its call paths do not form a tree"

bool stack_tree_begin(struct stack_tree *stacks, const struct selection *selection,
                      const struct key_list *apart, struct error *err)
{
    const struct store *store = &selection->store;
    stacks->selection = selection;
    stacks->frame_contents.width = stacks->places.width = 3;
    stacks->keeps_copies = apart && keys_read_frames(apart);
    if (selection->options.keys_are_frames)
        series_add_keys(&stacks->series, &selection->keys);
    if (apart)
        series_add_keys(&stacks->series, apart);
    int64_t above_root;
    if (!counted_tree_init(&stacks->counted, err) ||
        !store_id_bound(store, "symbols", &stacks->stored_symbols, err) ||
        !store_id_bound(store, "call_paths", &stacks->path_count, err) ||
        !store_number(store, "SELECT parent_id FROM call_paths WHERE id = 1", &above_root, err))
        return false;
    if (above_root)
        return fail_as_damaged(stacks, NO_TREE, err);
    stacks->path_count = max_u64(stacks->path_count, ROOT_PATH + 1);
    stacks->by_subject =
        calloc(stacks->path_count + stacks->stored_symbols + FIXED_MADE_SYMBOLS, sizeof(uint32_t));
    return (stacks->by_subject && vector_push(&stacks->frames, (struct frame){0}) &&
            vector_push(&stacks->made_names, "[hidden]") &&
            vector_push(&stacks->made_names, NO_STACK_NAME) && vector_push(&stacks->path_ids, 0) &&
            vector_push(&stacks->path_ids, ROOT_PATH)) ||
           fail_no_memory(err);
}

uint32_t stack_tree_count(struct stack_tree *stacks, const struct item *item, struct error *err)
{
    if (item->path >= stacks->path_count || item->path == ROOT_PATH)
        return fail_as_damaged(stacks, "a call path is missing", err);
    uint64_t symbol = item->symbol_id;
    if (symbol == (uint64_t)NO_STACK_SYMBOL)
        symbol = stacks->stored_symbols + MADE_NO_STACK;
    else if (symbol >= stacks->stored_symbols)
        return fail_as_damaged(stacks, "a symbol is missing", err);
    struct tallies *tallies = &stacks->counted.by_path;
    uint32_t subject = (uint32_t)(item->path ? item->path : stacks->path_count + symbol);
    uint32_t tally = stacks->by_subject[subject];
    if (!tally)
        tally = stacks->by_subject[subject] = tallies_add(tallies, item->series, subject, err);
    else if (tallies->list.items[tally - 1].series != item->series)
        tally = tallies_find(tallies, item->series, subject, err);
    if (tally)
        tallies_count(tallies, tally, item->cost);
    cost_add(&stacks->whole, item->cost);
    return tally;
}

static bool add_node(struct stack_tree *stacks, uint32_t parent, struct frame frame,
                     uint32_t path_id, struct error *err)
{
    struct call_node node = {parent, stack_tree_frame(stacks, frame)};
    return (node.frame && vector_push(&stacks->counted.tree.nodes, node) &&
            vector_push(&stacks->path_ids, path_id)) ||
           fail_no_memory(err);
}

// Until the nodes are numbered, a node's parent is a path's id.
static bool add_path(struct stack_tree *stacks, uint32_t id, uint32_t parent, struct frame frame,
                     struct error *err)
{
    stacks->by_subject[parent] = 1;
    return add_node(stacks, parent, frame, id, err);
}

static bool add_path_of_row(struct stack_tree *stacks, uint32_t id, const struct rows *row)
{
    uint64_t parent = rows_integer(row, 1), symbol_id = rows_integer(row, 2);
    if (rows_integer(row, 0) != id || parent < ROOT_PATH || parent >= id)
        return fail_as_damaged(stacks, NO_TREE, row->err);
    if (symbol_id >= stacks->stored_symbols)
        return fail_as_damaged(stacks, "a symbol is missing", row->err);
    struct frame frame = {.symbol_id = (uint32_t)symbol_id,
                          .in_kernel = !symbol_id && rows_integer(row, 5)};
    const char *file = rows_text(row, 3);
    if (*file && !(frame.file = string_pool_intern(&stacks->series.texts, file)))
        return fail_no_memory(row->err);
    frame.line = (uint32_t)rows_integer(row, 4);
    return add_path(stacks, id, (uint32_t)parent, frame, row->err);
}

// Sound paths whose symbol is all that there is to their frame, by id. The others are zeros.
struct plain_paths {
    const struct stack_tree *stacks;
    struct {
        uint32_t parent, symbol_id;
    } * items;
};

static bool keep_plain_path(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    (void)err;
    struct plain_paths *plain = context;
    if ((uint64_t)id < plain->stacks->path_count && cells[0] >= ROOT_PATH && cells[0] < id &&
        (uint64_t)cells[1] < plain->stacks->stored_symbols) {
        plain->items[id].parent = (uint32_t)cells[0];
        plain->items[id].symbol_id = (uint32_t)cells[1];
    }
    return true;
}

// Where much of the tree is reached, reading all its pages is faster than SQL.
static bool read_plain_paths(struct plain_paths *plain, struct error *err)
{
    const struct stack_tree *stacks = plain->stacks;
    const struct store *store = &stacks->selection->store;
    int64_t has_lines = false, last_read;
    if (!store_number(store, "SELECT 1 FROM call_path_lines", &has_lines, err))
        return false;
    if (has_lines || stacks->counted.by_path.list.count < stacks->path_count / ROWS_WORTH_A_SEEK)
        return true;
    if (!(plain->items = calloc(stacks->path_count, sizeof *plain->items)))
        return fail_no_memory(err);
    return table_pages_read(store, "call_paths", (const char *[]){"parent_id", "symbol_id", NULL},
                            keep_plain_path, plain, &last_read, err);
}

// A parent's id is less than its children's, so one pass downwards meets every path that is
// reached. It steps over short runs of the others, and seeks past long ones.
static bool add_reached_paths(struct stack_tree *stacks, struct error *err)
{
    // Only the path tells whose an address is at which nothing was mapped.
    struct rows rows = rows_start(
        &stacks->selection->store,
        "SELECT id, parent_id, symbol_id, file, line, iif(symbol_id, 0, "
        "       (SELECT in_kernel FROM call_path_info WHERE id = call_paths.id)) "
        "FROM call_paths LEFT JOIN call_path_lines USING (id) WHERE id <= ?1 ORDER BY id DESC",
        err);
    struct plain_paths plain = {.stacks = stacks};
    rows.failed = rows.failed || !read_plain_paths(&plain, err);
    uint64_t last = UINT64_MAX;
    for (uint32_t id = (uint32_t)stacks->path_count - 1; !rows.failed && id > ROOT_PATH; id--) {
        if (!stacks->by_subject[id])
            continue;
        if (plain.items && plain.items[id].symbol_id) {
            rows.failed = !add_path(stacks, id, plain.items[id].parent,
                                    (struct frame){.symbol_id = plain.items[id].symbol_id}, err);
            continue;
        }
        if (last - id > ROWS_WORTH_A_SEEK) {
            sqlite3_reset(rows.statement);
            sqlite3_bind_int64(rows.statement, 1, id);
            last = id + 1;
        }
        while (last > id && rows_next(&rows))
            last--;
        rows.failed = rows.failed || !add_path_of_row(stacks, id, &rows);
    }
    free(plain.items);
    return rows_finish(&rows);
}

// Turns the nodes round into the database's order. A function's first node under the root is also
// that of its items with no chain.
static void number_nodes(struct stack_tree *stacks)
{
    struct call_node *nodes = stacks->counted.tree.nodes.items;
    uint32_t *ids = stacks->path_ids.items, *node_of = stacks->by_subject;
    for (size_t low = ROOT_PATH + 1, high = stacks->path_ids.count - 1; low < high; low++, high--) {
        struct call_node node = nodes[low];
        uint32_t id = ids[low];
        nodes[low] = nodes[high], ids[low] = ids[high];
        nodes[high] = node, ids[high] = id;
    }
    memset(node_of + stacks->path_count, 0,
           (stacks->stored_symbols + FIXED_MADE_SYMBOLS) * sizeof *node_of);
    for (uint32_t node = ROOT_PATH; node < stacks->path_ids.count; node++) {
        node_of[ids[node]] = node;
        nodes[node].parent = node_of[nodes[node].parent];
        const struct frame *frame = &stacks->frames.items[nodes[node].frame];
        uint32_t *chainless = &node_of[stacks->path_count + frame->symbol_id];
        if (nodes[node].parent == ROOT_PATH && !*chainless &&
            !selection_is_reshaped(stacks->selection))
            *chainless = node;
    }
}

static bool place_tallies(struct stack_tree *stacks, struct error *err)
{
    vector_each (tally, &stacks->counted.by_path.list) {
        uint32_t *node = &stacks->by_subject[tally->subject];
        if (!*node) {
            *node = (uint32_t)stacks->path_ids.count;
            if (!add_node(
                    stacks, ROOT_PATH,
                    (struct frame){.symbol_id = (uint32_t)(tally->subject - stacks->path_count)}, 0,
                    err))
                return false;
        }
        tally->subject = *node;
    }
    return true;
}

bool stack_tree_finish(struct stack_tree *stacks, struct error *err)
{
    hash_table_deinit(&stacks->counted.by_path.positions);
    if (!add_reached_paths(stacks, err))
        return false;
    number_nodes(stacks);
    bool ok = place_tallies(stacks, err);
    free(stacks->by_subject);
    stacks->by_subject = NULL;
    return ok && (!selection_is_reshaped(stacks->selection) || reshape_stacks(stacks, err));
}

static bool count_item(void *context, const struct item *item, struct error *err)
{
    struct stack_tree *stacks = context;
    uint32_t tally = stack_tree_count(stacks, item, err);
    if (!tally || !stacks->series.with_places)
        return tally;
    uint32_t place =
        tuple_number(&stacks->places, (uint64_t[]){tally, item->symbol_id, item->sym_offset});
    if (!place ||
        (place > stacks->place_costs.count && !vector_push(&stacks->place_costs, (struct cost){0})))
        return fail_no_memory(err);
    cost_add(&stacks->place_costs.items[place - 1], item->cost);
    return true;
}

static void prefetch_tallies(void *context, const struct item *items, size_t count)
{
    const struct stack_tree *stacks = context;
    for (size_t i = 0; i < count; i++)
        if (items[i].path < stacks->path_count)
            __builtin_prefetch(&stacks->by_subject[items[i].path]);
    for (size_t i = 0; i < count; i++) {
        uint32_t tally = items[i].path < stacks->path_count ? stacks->by_subject[items[i].path] : 0;
        if (tally)
            __builtin_prefetch(&stacks->counted.by_path.list.items[tally - 1]);
    }
}

bool stack_tree_load(struct stack_tree *stacks, const struct selection *selection,
                     const struct key_list *apart, struct error *err)
{
    stacks->series.prefetch = prefetch_tallies;
    return stack_tree_begin(stacks, selection, apart, err) &&
           series_scan(&stacks->series, selection, false, count_item, stacks, err) &&
           stack_tree_finish(stacks, err);
}

void stack_tree_join_series(struct stack_tree *stacks)
{
    vector_each (tally, &stacks->counted.by_path.list)
        tally->series = 0;
}

void stack_tree_deinit(struct stack_tree *stacks)
{
    counted_tree_deinit(&stacks->counted);
    vector_free(&stacks->path_ids);
    vector_free(&stacks->frames);
    series_deinit(&stacks->series);
    tuple_table_deinit(&stacks->places);
    vector_free(&stacks->place_costs);
    vector_free(&stacks->made_names);
    free(stacks->by_subject);
    tuple_table_deinit(&stacks->frame_contents);
}
