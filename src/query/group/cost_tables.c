#include "query/group/cost_tables.h"

#include "base/embed.h"
#include "query/group/sql_costs.h"
#include "store/sql_text.h"

#include <inttypes.h>
#include <stdio.h>

EMBED_FILE(counted_costs_sql, "sql/reports/parts/counted_costs.sql");

#define PATH_COLUMNS                                                                          \
    "node INTEGER, parent INTEGER, call_path_id, symbol_id INTEGER, preorder, preorder_end, " \
    "recursive, " COST_COLUMNS ", file TEXT, line"

static bool keep_path(void *context, uint32_t series, uint32_t path, const struct costs *costs,
                      struct error *err)
{
    (void)series;
    struct cost_tables *tables = context;
    const struct stack_tree *stacks = &tables->stacks;
    const struct call_node *node = &stacks->counted.tree.nodes.items[path];
    const struct node_shape *shape = &tables->shape.nodes[path];
    const struct frame *frame = &stacks->frames.items[node->frame];
    return WORD_TABLE_ADD(&tables->paths, err, path, node->parent, stacks->path_ids.items[path],
                          stack_tree_symbol_id(stacks, shape->symbol_id), shape->preorder,
                          shape->preorder_end, shape->recursive, COST_WORDS(costs),
                          word_of_text(frame->file), frame->line);
}

#define FUNCTION_COLUMNS "symbol_id INTEGER, " COST_COLUMNS

static bool keep_function(void *context, uint32_t series, uint32_t symbol,
                          const struct costs *costs, struct cost chainless, struct error *err)
{
    (void)series, (void)chainless;
    struct cost_tables *tables = context;
    return WORD_TABLE_ADD(&tables->functions, err, stack_tree_symbol_id(&tables->stacks, symbol),
                          COST_WORDS(costs));
}

#define EDGE_COLUMNS "caller_symbol_id INTEGER, callee_symbol_id INTEGER, samples, period"

static bool keep_edge(void *context, uint32_t series, const struct call_edge *edge,
                      struct cost cost, struct error *err)
{
    (void)series;
    struct cost_tables *tables = context;
    return WORD_TABLE_ADD(&tables->edges, err, stack_tree_symbol_id(&tables->stacks, edge->caller),
                          stack_tree_symbol_id(&tables->stacks, edge->callee), cost.samples,
                          cost.period);
}

// Its name has the event's id, as one query may read the tables of two.
static bool create_table(const struct selection *selection, struct word_table *table,
                         const char *what, const char *columns, struct error *err)
{
    char name[48];
    snprintf(name, sizeof name, "counted_%s_%" PRId64, what, selection->event_id);
    return word_table_create(&selection->store, table, name, columns, err);
}

static bool create_tables(struct cost_tables *tables, const struct selection *selection,
                          struct error *err)
{
    for (size_t i = 0; i < tables->stacks.made_names.count; i++)
        if (!WORD_TABLE_ADD(&tables->symbols, err, -1 - i,
                            word_of_text(tables->stacks.made_names.items[i])))
            return false;
    return create_table(selection, &tables->symbols, "symbols", "id INTEGER, name TEXT", err) &&
           create_table(selection, &tables->paths, "paths", PATH_COLUMNS, err) &&
           create_table(selection, &tables->functions, "functions", FUNCTION_COLUMNS, err) &&
           create_table(selection, &tables->edges, "edges", EDGE_COLUMNS, err);
}

static void define_tables(const struct stack_tree *stacks, struct text *sql)
{
    char samples[24], period[24], event[24];
    snprintf(event, sizeof event, "%" PRId64, stacks->selection->event_id);
    snprintf(samples, sizeof samples, "%" PRId64, (int64_t)stacks->whole.samples);
    snprintf(period, sizeof period, "%" PRId64, (int64_t)stacks->whole.period);
    sql_expand(
        sql, counted_costs_sql,
        (struct sql_value[]){{"samples", samples}, {"period", period}, {"event", event}, {0}});
    append_shown_symbols(sql);
}

bool cost_tables_count(struct cost_tables *tables, const struct selection *selection,
                       unsigned large_tables, struct text *sql, struct error *err)
{
    if (selection_is_stored(selection)) {
        sql_costs_by_stack(selection, sql);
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
           roll_up(counted, &tables->shape, &visitor, err) && create_tables(tables, selection, err);
}

void cost_tables_deinit(struct cost_tables *tables)
{
    stack_tree_deinit(&tables->stacks);
    tree_shape_deinit(&tables->shape);
    word_table_deinit(&tables->paths);
    word_table_deinit(&tables->functions);
    word_table_deinit(&tables->edges);
    word_table_deinit(&tables->symbols);
}
