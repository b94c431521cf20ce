// The costs of the leaves come from SQL. They are summed towards the root in an array indexed by
// call path id, and only the paths that they reach become nodes. So time is linear in the paths.
#include "query/group/profile.h"

#include "base/embed.h"
#include "query/sql_text.h"

#include <inttypes.h>
#include <string.h>

EMBED_FILE(describe_symbol_sql, "sql/reports/parts/describe_symbol.sql");

enum {
    ROOT_PATH = 1,
};

struct path {
    struct cost self, total;
    int64_t symbol_id;
    uint32_t parent_id;
    uint32_t node; // its index, once it is one
};

struct loader {
    struct profile *profile;
    const struct selection *selection;
    const struct store *store;
    struct error *err;
    VECTOR(struct path) paths;   // by id; those of chainless samples follow the database's
    size_t stored_paths;         // how many are the database's
    struct hash_table chainless; // a symbol's id gives the path of its chainless samples
    struct hash_table functions; // a symbol's id gives its function's index plus 1
    struct rows symbol;          // describe_symbol.sql
    bool out_of_strings;
};

static const char *keep(struct loader *loader, const char *string)
{
    const char *kept = string_pool_intern(&loader->profile->strings, string);
    loader->out_of_strings |= !kept;
    return kept ? kept : "";
}

static bool load_description(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct text text = {0};
    filter_describe(&loader->selection->options.filter, &text);
    profile->filters = keep(loader, text_string(&text));
    profile->event = keep(loader, text_string(&loader->selection->event));
    profile->by_samples = loader->selection->options.by_samples;

    text_clear(&text);
    text_format(&text,
                "SELECT hostname, command_line, last_time - first_time, "
                "       first_time + wall_clock_offset, unit, sample_period "
                "FROM recordings LEFT JOIN event_info ON event_info.id = %" PRId64,
                loader->selection->event_id);
    struct rows rows = rows_start(loader->store, sql_string(&text), loader->err);
    text_deinit(&text);
    if (rows_next(&rows)) {
        profile->hostname = keep(loader, rows_text(&rows, 0));
        profile->command_line = keep(loader, rows_text(&rows, 1));
        profile->duration = rows_integer(&rows, 2);
        profile->start_time = rows_integer(&rows, 3);
        profile->unit = keep(loader, rows_text(&rows, 4));
        profile->sample_period = rows_integer(&rows, 5);
    }
    return rows_finish(&rows) &&
           (rows.count || store_fail_damaged(loader->store, "it has no recording", loader->err));
}

static bool add_path(struct loader *loader, struct path path)
{
    return (loader->paths.count < UINT32_MAX && vector_push(&loader->paths, path)) ||
           fail_no_memory(loader->err);
}

static bool load_paths(struct loader *loader)
{
    while (loader->paths.count <= ROOT_PATH)
        if (!add_path(loader, (struct path){0}))
            return false;
    struct rows rows = rows_start(
        loader->store, "SELECT id, parent_id, symbol_id FROM call_paths WHERE id > 1", loader->err);
    while (rows_next(&rows)) {
        uint64_t id = rows_integer(&rows, 0), parent_id = rows_integer(&rows, 1);
        struct path path = {.parent_id = (uint32_t)parent_id, .symbol_id = rows_integer(&rows, 2)};
        if (id == loader->paths.count && parent_id >= ROOT_PATH && parent_id < id)
            rows.failed = !add_path(loader, path);
        else
            rows.failed = !store_fail_damaged(loader->store, "its call paths do not form a tree",
                                              loader->err);
    }
    loader->stored_paths = loader->paths.count;
    return rows_finish(&rows);
}

static bool add_chainless(struct loader *loader, int64_t symbol_id, struct cost cost)
{
    uint64_t id = hash_table_number(&loader->chainless, symbol_id);
    if (id) {
        cost_add(&loader->paths.items[id].self, cost);
        return true;
    }
    struct path path = {.self = cost, .symbol_id = symbol_id, .parent_id = ROOT_PATH};
    return hash_table_add_number(&loader->chainless, symbol_id, loader->paths.count)
               ? add_path(loader, path)
               : fail_no_memory(loader->err);
}

static bool load_leaves(struct loader *loader)
{
    struct rows rows =
        rows_start(loader->store, sql_string(&loader->selection->leaves), loader->err);
    while (rows_next(&rows)) {
        uint64_t id = rows_integer(&rows, 0);
        struct cost cost = {rows_integer(&rows, 2), rows_integer(&rows, 3)};
        if (!id)
            rows.failed = !add_chainless(loader, rows_integer(&rows, 1), cost);
        else if (id < loader->stored_paths)
            cost_add(&loader->paths.items[id].self, cost);
        else
            rows.failed = !store_fail_damaged(loader->store, "a call path is missing", loader->err);
    }
    return rows_finish(&rows);
}

// A path that leads to samples is marked by a non-zero `node`.
static void sum_towards_root(struct loader *loader)
{
    struct path *paths = loader->paths.items;
    for (size_t id = loader->paths.count - 1; id >= ROOT_PATH; id--) {
        struct path *path = &paths[id], *parent = &paths[path->parent_id];
        cost_add(&path->total, path->self);
        cost_add(&parent->total, path->total);
        path->node |= path->self.samples || path->self.period;
        parent->node |= path->node;
    }
}

const char *function_kind_name(enum function_kind kind)
{
    static const char *const names[] = {
        [FUNCTION_USER] = "user",
        [FUNCTION_KERNEL] = "kernel",
        [FUNCTION_JIT] = "jit",
        [FUNCTION_INLINED] = "inlined",
        [FUNCTION_TRUNCATED] = "truncated",
        [FUNCTION_UNKNOWN] = "unknown",
    };
    return names[kind];
}

static enum function_kind kind_named(const char *name)
{
    enum function_kind kind = FUNCTION_USER;
    while (kind < FUNCTION_UNKNOWN && strcmp(name, function_kind_name(kind)) != 0)
        kind++;
    return kind;
}

static bool add_function(struct loader *loader, int64_t symbol_id)
{
    struct rows *row = &loader->symbol;
    sqlite3_reset(row->statement);
    sqlite3_bind_int64(row->statement, 1, symbol_id);
    if (!rows_next(row))
        return !row->failed &&
               store_fail_damaged(loader->store, "a symbol is missing", loader->err);
    struct profile_function function = {
        .symbol_id = symbol_id,
        .kind = kind_named(rows_text(row, 0)),
        .name = keep(loader, rows_text(row, 1)),
        .linkage_name = keep(loader, rows_text(row, 2)),
        .dso = keep(loader, rows_text(row, 3)),
        .dso_path = keep(loader, rows_text(row, 4)),
        .build_id = keep(loader, rows_text(row, 5)),
        .start = rows_integer(row, 6),
        .end = rows_integer(row, 7),
    };
    return (sqlite3_errcode(loader->store->db) != SQLITE_NOMEM &&
            vector_push(&loader->profile->functions, function) &&
            hash_table_add_number(&loader->functions, symbol_id,
                                  loader->profile->functions.count)) ||
           fail_no_memory(loader->err);
}

static bool make_nodes(struct loader *loader)
{
    struct profile *profile = loader->profile;
    const char *no_file = keep(loader, "");
    for (size_t id = ROOT_PATH; id < loader->paths.count; id++) {
        struct path *path = &loader->paths.items[id];
        struct profile_node node = {.file = no_file, .self = path->self, .total = path->total};
        node.path_id = id < loader->stored_paths ? (uint32_t)id : 0;
        if (id > ROOT_PATH) {
            if (!path->node)
                continue;
            if (!hash_table_find(&loader->functions, path->symbol_id) &&
                !add_function(loader, path->symbol_id))
                return false;
            node.function = (uint32_t)hash_table_number(&loader->functions, path->symbol_id) - 1;
            node.parent = loader->paths.items[path->parent_id].node;
        }
        path->node = (uint32_t)profile->nodes.count;
        if (!vector_push(&profile->nodes, node))
            return fail_no_memory(loader->err);
    }
    return true;
}

static bool load_lines(struct loader *loader)
{
    struct rows rows =
        rows_start(loader->store, "SELECT id, file, line FROM call_path_lines", loader->err);
    while (rows_next(&rows)) {
        uint64_t id = rows_integer(&rows, 0);
        if (id >= loader->stored_paths || !loader->paths.items[id].node)
            continue;
        struct profile_node *node = &loader->profile->nodes.items[loader->paths.items[id].node];
        node->file = keep(loader, rows_text(&rows, 1));
        node->line = (uint32_t)rows_integer(&rows, 2);
    }
    return rows_finish(&rows);
}

static bool load(struct loader *loader)
{
    if (!load_description(loader) || !load_paths(loader) || !load_leaves(loader))
        return false;
    sum_towards_root(loader);
    loader->symbol = rows_start(loader->store, describe_symbol_sql, loader->err);
    return !loader->symbol.failed && make_nodes(loader) && load_lines(loader) &&
           (!loader->out_of_strings || fail_no_memory(loader->err));
}

bool profile_load(struct profile *profile, const struct selection *selection, struct error *err)
{
    struct loader loader = {
        .profile = profile, .selection = selection, .store = &selection->store, .err = err};
    bool ok = load(&loader);
    sqlite3_finalize(loader.symbol.statement);
    vector_free(&loader.paths);
    hash_table_deinit(&loader.chainless);
    hash_table_deinit(&loader.functions);
    return ok;
}

void profile_deinit(struct profile *profile)
{
    vector_free(&profile->nodes);
    vector_free(&profile->functions);
    string_pool_deinit(&profile->strings);
}
