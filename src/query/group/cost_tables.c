#include "query/group/cost_tables.h"

#include "base/embed.h"
#include "query/group/spelled_costs.h"
#include "store/sql_text.h"

#include <inttypes.h>
#include <stdio.h>

EMBED_FILE(counted_costs_sql, "sql/reports/parts/counted_costs.sql");

#define COST_COLUMNS "self_samples, self_period, total_samples, total_period"

struct function_row {
    uint64_t cells[5];
};

struct edge_row {
    uint64_t cells[4];
};

// Every node of the stacks has samples under it, so all come, and in order.
static bool keep_path(void *context, uint32_t series, uint32_t path, const struct costs *costs,
                      struct error *err)
{
    (void)series, (void)path;
    return vector_push(&((struct cost_tables *)context)->paths, *costs) || fail_no_memory(err);
}

static bool keep_function(void *context, uint32_t series, uint32_t symbol,
                          const struct costs *costs, struct cost chainless, struct error *err)
{
    (void)series, (void)chainless;
    struct cost_tables *tables = context;
    struct function_row row = {{stack_tree_symbol_id(&tables->stacks, symbol), costs->self.samples,
                                costs->self.period, costs->total.samples, costs->total.period}};
    return vector_push(&tables->functions, row) || fail_no_memory(err);
}

static bool keep_edge(void *context, uint32_t series, const struct call_edge *edge,
                      struct cost cost, struct error *err)
{
    (void)series;
    struct cost_tables *tables = context;
    struct edge_row row = {{stack_tree_symbol_id(&tables->stacks, edge->caller),
                            stack_tree_symbol_id(&tables->stacks, edge->callee), cost.samples,
                            cost.period}};
    return vector_push(&tables->edges, row) || fail_no_memory(err);
}

static bool has_made_symbol(void *source, size_t row)
{
    return row < ((struct cost_tables *)source)->stacks.made_names.count;
}

static bool has_path(void *source, size_t row)
{
    return row < ((struct cost_tables *)source)->paths.count;
}

static bool has_function(void *source, size_t row)
{
    return row < ((struct cost_tables *)source)->functions.count;
}

static bool has_edge(void *source, size_t row)
{
    return row < ((struct cost_tables *)source)->edges.count;
}

static void give_path(void *source, size_t row, int column, sqlite3_context *result)
{
    enum {
        FILE_COLUMN = 11,
        LINE_COLUMN
    };
    const struct cost_tables *tables = source;
    const struct stack_tree *stacks = &tables->stacks;
    const struct call_node *node = &stacks->counted.tree.nodes.items[ROOT_PATH + row];
    const struct node_shape *shape = &tables->shape.nodes[ROOT_PATH + row];
    const struct frame *frame = &stacks->frames.items[node->frame];
    const struct costs *costs = &tables->paths.items[row];
    if (column == FILE_COLUMN) {
        sqlite3_result_text(result, frame->file, -1, SQLITE_STATIC);
    } else if (column == LINE_COLUMN) {
        if (frame->line)
            sqlite3_result_int64(result, frame->line);
    } else {
        uint64_t cells[FILE_COLUMN] = {ROOT_PATH + row,
                                       node->parent,
                                       stacks->path_ids.items[ROOT_PATH + row],
                                       stack_tree_symbol_id(stacks, shape->symbol_id),
                                       shape->preorder,
                                       shape->preorder_end,
                                       shape->recursive,
                                       costs->self.samples,
                                       costs->self.period,
                                       costs->total.samples,
                                       costs->total.period};
        sqlite3_result_int64(result, (int64_t)cells[column]);
    }
}

static void give_function(void *source, size_t row, int column, sqlite3_context *result)
{
    sqlite3_result_int64(
        result, (int64_t)((struct cost_tables *)source)->functions.items[row].cells[column]);
}

static void give_edge(void *source, size_t row, int column, sqlite3_context *result)
{
    sqlite3_result_int64(result,
                         (int64_t)((struct cost_tables *)source)->edges.items[row].cells[column]);
}

static void give_made_symbol(void *source, size_t row, int column, sqlite3_context *result)
{
    if (column == 0)
        sqlite3_result_int64(result, -1 - (int64_t)row);
    else
        sqlite3_result_text(result, ((struct cost_tables *)source)->stacks.made_names.items[row],
                            -1, SQLITE_STATIC);
}

static bool create_tables(struct cost_tables *tables, const struct store *store, struct error *err)
{
    static const struct memory_table descriptions[COUNT_OF(tables->tables)] = {
        {"counted_paths",
         "node INTEGER, parent INTEGER, call_path_id, symbol_id INTEGER, preorder, preorder_end, "
         "recursive, " COST_COLUMNS ", file, line",
         NULL, has_path, give_path},
        {"counted_functions", "symbol_id INTEGER, " COST_COLUMNS, NULL, has_function,
         give_function},
        {"counted_edges", "caller_symbol_id INTEGER, callee_symbol_id INTEGER, samples, period",
         NULL, has_edge, give_edge},
        {"counted_symbols", "id INTEGER, name", NULL, has_made_symbol, give_made_symbol},
    };
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        tables->tables[i] = descriptions[i];
        tables->tables[i].source = tables;
        if (!memory_table_create(store, &tables->tables[i], err))
            return false;
    }
    return true;
}

static void define_tables(const struct stack_tree *stacks, struct text *sql)
{
    char samples[24], period[24];
    snprintf(samples, sizeof samples, "%" PRId64, (int64_t)stacks->whole.samples);
    snprintf(period, sizeof period, "%" PRId64, (int64_t)stacks->whole.period);
    sql_expand(sql, counted_costs_sql,
               (struct sql_value[]){{"samples", samples}, {"period", period}, {0}});
    spell_shown_symbols(sql);
}

bool cost_tables_count(struct cost_tables *tables, const struct selection *selection,
                       unsigned large_tables, struct text *sql, struct error *err)
{
    if (selection_is_stored(selection)) {
        spell_costs(selection, sql);
        return true;
    }
    if (!stack_tree_load(&tables->stacks, selection, NULL, err))
        return false;
    stack_tree_join_series(&tables->stacks);
    define_tables(&tables->stacks, sql);
    const struct counted_tree *counted = &tables->stacks.counted;
    struct tree_legend legend = stack_tree_legend(&tables->stacks);
    struct rollup_visitor visitor = {tables, large_tables & COSTS_OF_PATHS ? keep_path : NULL,
                                     keep_function,
                                     large_tables & COSTS_OF_EDGES ? keep_edge : NULL};
    return tree_shape_init(&tables->shape, &counted->tree, &legend, err) &&
           roll_up(counted, &tables->shape, &visitor, err) &&
           create_tables(tables, &selection->store, err);
}

void cost_tables_deinit(struct cost_tables *tables)
{
    stack_tree_deinit(&tables->stacks);
    tree_shape_deinit(&tables->shape);
    vector_free(&tables->paths);
    vector_free(&tables->functions);
    vector_free(&tables->edges);
}
