#include "cpstack/snapshot.h"

#include "base/containers/hash.h"
#include "store/contents.h"
#include "store/table_pages.h"

enum {
    PATHS_BETWEEN_CHECKS = 1 << 16,
};

struct loader {
    struct snapshot *snapshot;
    const struct store *store;
    bool has_root;
};

// SQLite 3.38 has no call that tells of an interruption, but any query fails after one.
static bool check_interruption(const struct store *store, struct error *err)
{
    return store_execute(store, "VALUES (1)", err);
}

static bool add_path(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    struct loader *loader = context;
    struct snapshot *snapshot = loader->snapshot;
    int64_t parent = cells[0], symbol = cells[1];
    if (id == ROOT_PATH && !parent)
        return (loader->has_root = true);
    if (!loader->has_root || (uint64_t)id != snapshot_path_count(snapshot) || parent < ROOT_PATH ||
        parent >= id)
        return store_fail_damaged(loader->store, "its call paths do not form a tree", err);
    if (!symbol_list_has(&snapshot->symbols, symbol))
        return store_fail_damaged(loader->store, "a symbol is missing", err);
    return call_tree_append(&snapshot->tree, (uint32_t)parent, (uint32_t)symbol, err) &&
           (id % PATHS_BETWEEN_CHECKS || check_interruption(loader->store, err));
}

static bool read_tree(struct snapshot *snapshot, const struct store *store, struct error *err)
{
    struct call_tree *tree = &snapshot->tree;
    if (!call_tree_init(tree, err) ||
        !table_read(store, "call_paths", (const char *[]){"parent_id", "symbol_id", NULL}, add_path,
                    &(struct loader){snapshot, store, false}, err))
        return false;
    snapshot->fingerprint = hash_bytes(
        tree->nodes.items, tree->nodes.count * sizeof *tree->nodes.items, snapshot->symbols.count);
    return true;
}

// The names count too: a profile is not for another program that has the same tree.
static void hash_names(struct snapshot *snapshot)
{
    for (size_t id = 0; id < snapshot->symbols.count; id++)
        if (symbol_list_has(&snapshot->symbols, (int64_t)id))
            snapshot->fingerprint =
                hash_string(snapshot->symbols.items[id].function.name, snapshot->fingerprint);
}

static bool note_copy(struct snapshot *snapshot, uint32_t id, uint32_t first)
{
    const struct symbol_list *symbols = &snapshot->symbols;
    if (!snapshot->copies) {
        if (!(snapshot->copies = calloc(symbols->count, sizeof *snapshot->copies)))
            return false;
        for (uint32_t each = 0; each < symbols->count; each++)
            snapshot->copies[each].first = each;
    }
    snapshot->copies[id].first = first;
    snapshot->copies[first].is_in_several |= symbols->items[id].dso != symbols->items[first].dso;
    return true;
}

static bool find_copies(struct snapshot *snapshot, struct error *err)
{
    const struct named_symbol *symbols = snapshot->symbols.items;
    struct hash_table firsts = {0}; // their ids plus one, by name
    bool ok = true;
    for (uint32_t id = 0; ok && id < snapshot->symbols.count; id++) {
        const struct function_name *function = &symbols[id].function;
        if (!function->has_copies)
            continue;
        struct hash_search search = {.key = hash_string(function->name, 0)};
        struct hash_slot *slot;
        while ((slot = hash_table_next(&firsts, &search)) &&
               strcmp(symbols[slot->number - 1].function.name, function->name) != 0)
            continue;
        ok = slot ? note_copy(snapshot, id, (uint32_t)slot->number - 1)
                  : hash_table_add_number(&firsts, search.key, id + 1);
    }
    hash_table_deinit(&firsts);
    return ok || fail_no_memory(err);
}

struct snapshot *snapshot_load(const struct store *store, struct error *err)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return fail_no_memory(err), NULL;
    snapshot->references = 1;
    if (!symbol_list_load(&snapshot->symbols, store, err) || !read_tree(snapshot, store, err) ||
        !find_copies(snapshot, err)) {
        snapshot_release(snapshot);
        return NULL;
    }
    hash_names(snapshot);
    return snapshot;
}

static bool read_place(struct snapshot *snapshot, const struct rows *row)
{
    size_t count = snapshot_path_count(snapshot);
    uint64_t path = rows_integer(row, 0);
    if (path >= count)
        return store_fail_damaged(row->store, "a call path is missing", row->err);
    if (!snapshot->places && !(snapshot->places = calloc(count, sizeof *snapshot->places)))
        return fail_no_memory(row->err);
    struct source_place *place = &snapshot->places[path];
    place->has_line = sqlite3_column_type(row->statement, 2) != SQLITE_NULL;
    place->line = (uint32_t)rows_integer(row, 2);
    return sqlite3_column_type(row->statement, 1) == SQLITE_NULL ||
           (place->file = string_pool_intern(&snapshot->files, rows_text(row, 1))) ||
           fail_no_memory(row->err);
}

bool snapshot_read_places(struct snapshot *snapshot, const struct store *store, struct error *err)
{
    struct rows rows = rows_start(store, "SELECT id, file, line FROM call_path_lines", err);
    while (rows_next(&rows))
        rows.failed = !read_place(snapshot, &rows);
    return (snapshot->has_read_places = rows_finish(&rows));
}

void snapshot_release(struct snapshot *snapshot)
{
    if (!snapshot || --snapshot->references)
        return;
    call_tree_deinit(&snapshot->tree);
    symbol_list_deinit(&snapshot->symbols);
    free(snapshot->copies);
    free(snapshot->places);
    string_pool_deinit(&snapshot->files);
    free(snapshot);
}

bool snapshot_climb(const struct snapshot *snapshot, uint32_t path, struct chain *chain,
                    struct error *err)
{
    for (chain->paths.count = 0; path > ROOT_PATH; path = snapshot_parent(snapshot, path))
        if (!vector_push(&chain->paths, path))
            return fail_no_memory(err);
    return true;
}
