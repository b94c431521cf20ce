#include "query/group/stack_tree.h"

#include "base/embed.h"
#include "query/sql_text.h"

EMBED_FILE(stored_leaves_sql, "sql/reports/parts/stored_leaves.sql");

enum {
    ROWS_WORTH_A_SEEK = 16,
};

struct loader {
    struct stack_tree *stacks;
    const struct store *store;
    struct error *err;
    size_t path_count;
    uint32_t *node_of; // by path id: 0 if it is not reached; else first 1, and at last its node
};

void define_stored_leaves(const struct selection *selection, const char *schema, struct text *sql)
{
    selection_expand(selection, stored_leaves_sql, schema, sql);
}

struct rows selected_leaves(const struct selection *selection, struct error *err)
{
    if (!selection->is_whole_event)
        return selection_rows(selection,
                              "SELECT call_path_id, symbol_id, samples, period FROM selected", err);
    struct text sql = {0};
    text_append_string(&sql, "WITH ");
    define_stored_leaves(selection, "", &sql);
    text_append_string(&sql, "SELECT * FROM leaves");
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    return rows;
}

static bool fail_as_no_tree(const struct loader *loader)
{
    return store_fail_damaged(loader->store, "its call paths do not form a tree", loader->err);
}

static bool check_symbol(const struct loader *loader, uint64_t symbol_id)
{
    return symbol_id < loader->stacks->symbol_count ||
           store_fail_damaged(loader->store, "a symbol is missing", loader->err);
}

// Until the nodes are known, a tally's subject is the path's id, and `node_of` has its number.
static bool count_leaf(struct loader *loader, const struct rows *row)
{
    struct counted_tree *counted = &loader->stacks->counted;
    struct tallies *tallies = &counted->by_path;
    uint64_t path = rows_integer(row, 0);
    uint32_t tally;
    if (!path) {
        uint64_t symbol_id = rows_integer(row, 1);
        tallies = &counted->chainless;
        tally = check_symbol(loader, symbol_id)
                    ? tallies_find(tallies, 0, (uint32_t)symbol_id, loader->err)
                    : 0;
    } else if (path >= loader->path_count) {
        return store_fail_damaged(loader->store, "a call path is missing", loader->err);
    } else if (!(tally = loader->node_of[path])) {
        tally = loader->node_of[path] = tallies_add(tallies, 0, (uint32_t)path, loader->err);
    }
    if (tally)
        tallies_count(tallies, tally, (struct cost){rows_integer(row, 2), rows_integer(row, 3)});
    return tally;
}

static bool count_leaves(struct loader *loader, const struct selection *selection)
{
    struct rows rows = selected_leaves(selection, loader->err);
    while (rows_next(&rows))
        rows.failed = !count_leaf(loader, &rows);
    return rows_finish(&rows);
}

// 0 if memory ran out.
static uint32_t frame_for(struct stack_tree *stacks, uint32_t symbol_id, const char *file,
                          uint32_t line)
{
    struct frame frame = {.symbol_id = symbol_id, .line = line};
    if (*file && !(frame.file = string_pool_intern(&stacks->files, file)))
        return 0;
    struct hash_search search = {.key = pack_u32(line, symbol_id) ^
                                        hash_integer((uintptr_t)frame.file)};
    for (struct hash_slot *slot; (slot = hash_table_next(&stacks->frames_by_content, &search));) {
        const struct frame *known = &stacks->frames.items[slot->number];
        if (known->symbol_id == symbol_id && known->file == frame.file && known->line == line)
            return (uint32_t)slot->number;
    }
    uint32_t id = (uint32_t)stacks->frames.count;
    return vector_push(&stacks->frames, frame) &&
                   hash_table_add_number(&stacks->frames_by_content, search.key, id)
               ? id
               : 0;
}

// Until the nodes are numbered, a node's parent is a path's id.
static bool add_path(struct loader *loader, uint32_t id, const struct rows *row)
{
    struct stack_tree *stacks = loader->stacks;
    uint64_t parent = rows_integer(row, 1), symbol_id = rows_integer(row, 2);
    if (rows_integer(row, 0) != id || parent < ROOT_PATH || parent >= id)
        return fail_as_no_tree(loader);
    if (!check_symbol(loader, symbol_id))
        return false;
    loader->node_of[parent] = 1;
    struct call_node node = {
        (uint32_t)parent,
        frame_for(stacks, (uint32_t)symbol_id, rows_text(row, 3), (uint32_t)rows_integer(row, 4))};
    return (node.frame && vector_push(&stacks->counted.tree.nodes, node) &&
            vector_push(&stacks->path_ids, id)) ||
           fail_no_memory(loader->err);
}

// A parent's id is less than its children's, so one pass downwards meets every path that is
// reached. It steps over short runs of the others, and seeks past long ones.
static bool add_reached_paths(struct loader *loader)
{
    struct rows rows =
        rows_start(loader->store,
                   "SELECT id, parent_id, symbol_id, file, line FROM call_paths "
                   "LEFT JOIN call_path_lines USING (id) WHERE id <= ?1 ORDER BY id DESC",
                   loader->err);
    uint64_t last = UINT64_MAX;
    for (uint32_t id = (uint32_t)loader->path_count - 1; !rows.failed && id > ROOT_PATH; id--) {
        if (!loader->node_of[id])
            continue;
        if (last - id > ROWS_WORTH_A_SEEK) {
            sqlite3_reset(rows.statement);
            sqlite3_bind_int64(rows.statement, 1, id);
            last = id + 1;
        }
        while (last > id && rows_next(&rows))
            last--;
        rows.failed = rows.failed || !add_path(loader, id, &rows);
    }
    return rows_finish(&rows);
}

static void number_nodes(struct loader *loader)
{
    struct stack_tree *stacks = loader->stacks;
    struct call_node *nodes = stacks->counted.tree.nodes.items;
    uint32_t *ids = stacks->path_ids.items;
    for (size_t low = ROOT_PATH + 1, high = stacks->path_ids.count - 1; low < high; low++, high--) {
        struct call_node node = nodes[low];
        uint32_t id = ids[low];
        nodes[low] = nodes[high], ids[low] = ids[high];
        nodes[high] = node, ids[high] = id;
    }
    for (uint32_t node = ROOT_PATH; node < stacks->path_ids.count; node++) {
        loader->node_of[ids[node]] = node;
        nodes[node].parent = loader->node_of[nodes[node].parent];
    }
    vector_each (tally, &stacks->counted.by_path.list)
        tally->subject = loader->node_of[tally->subject];
}

static bool check_root(const struct loader *loader)
{
    int64_t parent;
    return store_number(loader->store, "SELECT parent_id FROM call_paths WHERE id = 1", &parent,
                        loader->err) &&
           (!parent || fail_as_no_tree(loader));
}

bool stack_tree_load(struct stack_tree *stacks, const struct selection *selection,
                     struct error *err)
{
    struct loader loader = {.stacks = stacks, .store = &selection->store, .err = err};
    if (!counted_tree_init(&stacks->counted, err) ||
        !store_id_bound(loader.store, "symbols", &stacks->symbol_count, err) ||
        !store_id_bound(loader.store, "call_paths", &loader.path_count, err))
        return false;
    loader.node_of = calloc(loader.path_count + ROOT_PATH, sizeof *loader.node_of);
    bool ok = ((loader.node_of && vector_push(&stacks->frames, (struct frame){0}) &&
                vector_push(&stacks->path_ids, 0) && vector_push(&stacks->path_ids, ROOT_PATH)) ||
               fail_no_memory(err)) &&
              check_root(&loader) && count_leaves(&loader, selection) && add_reached_paths(&loader);
    if (ok)
        number_nodes(&loader);
    free(loader.node_of);
    return ok;
}

void stack_tree_deinit(struct stack_tree *stacks)
{
    counted_tree_deinit(&stacks->counted);
    vector_free(&stacks->path_ids);
    vector_free(&stacks->frames);
    hash_table_deinit(&stacks->frames_by_content);
    string_pool_deinit(&stacks->files);
}
