#include "query/group/recount.h"

#include "base/containers/sort.h"
#include "base/embed.h"
#include "query/group/profile.h"
#include "query/sql_text.h"

EMBED_FILE(recounted_tables_sql, "sql/reports/parts/recounted_tables.sql");

// The nodes that a node's subtree has in preorder, both ends included.
struct span {
    uint32_t first, last;
};

// A function or an edge.
struct sums {
    struct cost self, total, chainless;
    uint32_t counted_until; // the end of the last subtree that is in `total`
};

struct counter {
    struct profile profile;
    struct span *spans; // by node
    uint32_t *preorder; // the nodes in that order
    const struct store *target;
    const char *prefix;
    int64_t event_id;
    struct error *err;
};

static bool number_nodes(struct counter *counter)
{
    const struct profile_node *nodes = counter->profile.nodes.items;
    size_t count = counter->profile.nodes.count;
    struct span *spans = counter->spans = calloc(count, sizeof *spans);
    counter->preorder = calloc(count, sizeof *counter->preorder);
    if (!spans || !counter->preorder)
        return fail_no_memory(counter->err);
    // Until a node is numbered, `first` counts its descendants.
    for (size_t i = count - 1; i > 0; i--)
        spans[nodes[i].parent].first += spans[i].first + 1;
    for (uint32_t i = 1; i < count; i++) {
        struct span *parent = &spans[nodes[i].parent];
        uint32_t first = parent->last + 1;
        parent->last = first + spans[i].first;
        spans[i] = (struct span){first, first};
        counter->preorder[first] = i;
    }
    return true;
}

// Nodes must come in preorder. One below another of the same sums has been counted with it.
static void count_node(struct sums *sums, const struct counter *counter, size_t index)
{
    const struct profile_node *node = &counter->profile.nodes.items[index];
    cost_add(&sums->self, node->self);
    if (!node->path_id)
        cost_add(&sums->chainless, node->self);
    if (counter->spans[index].first > sums->counted_until) {
        cost_add(&sums->total, node->total);
        sums->counted_until = counter->spans[index].last;
    }
}

// `values` has a ? for each column after the event's.
static struct rows start_table(const struct counter *counter, const char *table, const char *values)
{
    struct text sql = {0};
    text_format(&sql, "INSERT INTO temp.%s%s VALUES (%lld, %s)", counter->prefix, table,
                (long long)counter->event_id, values);
    struct rows rows = rows_start(counter->target, sql_string(&sql), counter->err);
    text_deinit(&sql);
    return rows;
}

static void insert(struct rows *table, const uint64_t *values, int count)
{
    if (table->failed)
        return;
    for (int i = 0; i < count; i++)
        sqlite3_bind_int64(table->statement, i + 1, (int64_t)values[i]);
    rows_next(table);
    sqlite3_reset(table->statement);
}

#define INSERT(table, ...) \
    insert(table, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

static bool write_whole(const struct counter *counter)
{
    struct cost whole = counter->profile.nodes.items[0].total;
    struct rows table = start_table(counter, "event_info", "?, ?");
    INSERT(&table, whole.samples, whole.period);
    return rows_finish(&table);
}

static bool write_paths(const struct counter *counter)
{
    struct rows table = start_table(counter, "call_path_totals", "?, ?, ?, ?, ?");
    vector_each (node, &counter->profile.nodes)
        if (node->path_id)
            INSERT(&table, node->path_id, node->self.samples, node->self.period,
                   node->total.samples, node->total.period);
    return rows_finish(&table);
}

static bool write_functions(const struct counter *counter)
{
    const struct profile *profile = &counter->profile;
    struct sums *all = calloc(profile->functions.count + 1, sizeof *all);
    if (!all)
        return fail_no_memory(counter->err);
    for (size_t position = 1; position < profile->nodes.count; position++) {
        uint32_t index = counter->preorder[position];
        count_node(&all[profile->nodes.items[index].function], counter, index);
    }
    struct rows table = start_table(counter, "function_totals", "?, ?, ?, ?, ?, ?, ?");
    const struct sums *sums = all;
    vector_each (function, &profile->functions) {
        INSERT(&table, function->symbol_id, sums->self.samples, sums->self.period,
               sums->total.samples, sums->total.period, sums->chainless.samples,
               sums->chainless.period);
        sums++;
    }
    free(all);
    return rows_finish(&table);
}

// `calls` has each node's edge and index, sorted by edge and then in preorder.
static bool insert_edges(const struct counter *counter, const struct sort_pair *calls, size_t count)
{
    const struct profile_function *functions = counter->profile.functions.items;
    struct rows table = start_table(counter, "edge_totals", "?, ?, ?, ?");
    for (size_t i = 0; i < count;) {
        uint64_t edge = calls[i].key;
        struct sums sums = {0};
        for (; i < count && calls[i].key == edge; i++)
            count_node(&sums, counter, calls[i].value);
        INSERT(&table, functions[edge >> 32].symbol_id, functions[(uint32_t)edge].symbol_id,
               sums.total.samples, sums.total.period);
    }
    return rows_finish(&table);
}

static bool write_edges(const struct counter *counter)
{
    const struct profile_node *nodes = counter->profile.nodes.items;
    struct sort_pair *calls = calloc(counter->profile.nodes.count, sizeof *calls);
    size_t count = 0;
    for (size_t position = 1; calls && position < counter->profile.nodes.count; position++) {
        uint32_t index = counter->preorder[position], parent = nodes[index].parent;
        if (parent)
            calls[count++] =
                (struct sort_pair){pack_u32(nodes[parent].function, nodes[index].function), index};
    }
    bool ok = calls && sort_pairs(calls, count) ? insert_edges(counter, calls, count)
                                                : fail_no_memory(counter->err);
    free(calls);
    return ok;
}

bool recount(const struct selection *selection, unsigned large_tables, const struct store *target,
             const char *prefix, struct error *err)
{
    struct counter counter = {
        .target = target, .prefix = prefix, .event_id = selection->event_id, .err = err};
    struct text tables = {0};
    sql_expand(&tables, recounted_tables_sql, (struct sql_value[]){{"prefix", prefix}, {0}});
    bool ok = profile_load(&counter.profile, selection, err) && number_nodes(&counter) &&
              store_execute(target, "BEGIN", err) &&
              store_execute(target, sql_string(&tables), err) && write_whole(&counter) &&
              write_functions(&counter) &&
              (!(large_tables & RECOUNT_PATHS) || write_paths(&counter)) &&
              (!(large_tables & RECOUNT_EDGES) || write_edges(&counter)) &&
              store_execute(target, "COMMIT", err);
    text_deinit(&tables);
    profile_deinit(&counter.profile);
    free(counter.spans);
    free(counter.preorder);
    return ok;
}
