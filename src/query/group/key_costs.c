#include "query/group/key_costs.h"

#include "query/group/frame_classes.h"
#include "query/group/spelled_costs.h"

#include <inttypes.h>

enum {
    COST_COLUMNS = 4,
};

// Puts its class in the place of each frame's symbol.
static bool replace_symbols(struct key_costs *costs, struct error *err)
{
    struct stack_tree *stacks = &costs->stacks;
    uint32_t *classes = classify_frames(stacks, costs->keys, &costs->classes, err);
    if (!classes)
        return false;
    for (size_t id = 1; id < stacks->frames.count; id++)
        stacks->frames.items[id].symbol_id = classes[id];
    free(classes);
    return true;
}

static bool keep_row(void *context, uint32_t series, uint32_t class, const struct costs *costs,
                     struct cost chainless, struct error *err)
{
    (void)chainless;
    return vector_push(&((struct key_costs *)context)->rows,
                       (struct keyed_row){series, class, *costs}) ||
           fail_no_memory(err);
}

const char *key_costs_value(const struct key_costs *costs, const struct keyed_row *row,
                            size_t position)
{
    return classified_value(&costs->stacks, costs->keys, row->series,
                            tuple_at(&costs->classes, row->class), position);
}

static bool has_row(void *source, size_t row)
{
    return row < ((struct key_costs *)source)->rows.count;
}

static void give_cell(void *source, size_t index, int column, sqlite3_context *result)
{
    const struct key_costs *costs = source;
    const struct keyed_row *row = &costs->rows.items[index];
    if (column < COST_COLUMNS) {
        uint64_t cells[COST_COLUMNS] = {row->costs.self.samples, row->costs.self.period,
                                        row->costs.total.samples, row->costs.total.period};
        sqlite3_result_int64(result, (int64_t)cells[column]);
        return;
    }
    size_t position = column - COST_COLUMNS;
    give_key_value(&costs->keys->items[position], key_costs_value(costs, row, position), result);
}

bool key_costs_count(struct key_costs *costs, const struct selection *selection,
                     const struct key_list *keys, struct error *err)
{
    struct stack_tree *stacks = &costs->stacks;
    costs->keys = keys;
    if (!stack_tree_load(stacks, selection, keys, err) || !replace_symbols(costs, err))
        return false;
    struct tree_legend legend = {.frames = stacks->frames.items,
                                 .symbol_count = tuple_count(&costs->classes) + 1};
    struct tree_shape shape;
    bool ok = tree_shape_init(&shape, &stacks->counted.tree, &legend, err) &&
              roll_up(&stacks->counted, &shape,
                      &(struct rollup_visitor){costs, .function = keep_row}, err);
    tree_shape_deinit(&shape);
    return ok;
}

bool key_costs_define(struct key_costs *costs, struct text *sql, struct error *err)
{
    struct cost whole = costs->stacks.whole;
    text_format(sql,
                "whole (samples, period) AS (VALUES (%" PRId64 ", %" PRId64
                ")), keyed_costs AS (SELECT * FROM temp.counted_keys)",
                (int64_t)whole.samples, (int64_t)whole.period);
    text_append_string(&costs->columns, "self_samples, self_period, total_samples, total_period, ");
    spell_key_names(costs->keys, &costs->columns);
    costs->table = (struct memory_table){"counted_keys", text_string(&costs->columns), costs,
                                         has_row, give_cell};
    return (!costs->columns.failed || fail_no_memory(err)) &&
           memory_table_create(&costs->stacks.selection->store, &costs->table, err);
}

void key_costs_deinit(struct key_costs *costs)
{
    stack_tree_deinit(&costs->stacks);
    tuple_table_deinit(&costs->classes);
    vector_free(&costs->rows);
    text_deinit(&costs->columns);
}
