#include "query/group/key_costs.h"

#include "query/group/cost_tables.h"
#include "query/group/frame_classes.h"

#include <inttypes.h>
#include <stdio.h>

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
    char name[48]; // with the event's id, as one query may read the tables of two
    snprintf(name, sizeof name, "counted_keys_%" PRId64, costs->stacks.selection->event_id);
    text_format(sql,
                "whole (samples, period) AS (VALUES (%" PRId64 ", %" PRId64
                ")), keyed_costs AS (SELECT * FROM temp.%s)",
                (int64_t)whole.samples, (int64_t)whole.period, name);
    vector_each (row, &costs->rows)
        if (!WORD_TABLE_ADD(&costs->table, err, COST_WORDS(&row->costs)) ||
            !add_key_words(&costs->table, &costs->stacks, costs->keys, row->series,
                           tuple_at(&costs->classes, row->class), err))
            return false;
    return create_keyed_table(&costs->table, &costs->stacks, costs->keys, name, COST_COLUMNS, err);
}

void key_costs_deinit(struct key_costs *costs)
{
    stack_tree_deinit(&costs->stacks);
    tuple_table_deinit(&costs->classes);
    vector_free(&costs->rows);
    word_table_deinit(&costs->table);
}
