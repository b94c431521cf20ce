#include "cpstack/symbol_list.h"

#include "store/contents.h"

#include <stdlib.h>

static const char *copy_cell(struct symbol_list *list, const struct rows *row, int column)
{
    const char *text = rows_text(row, column);
    return *text ? arena_copy_string(&list->names, text) : "";
}

static bool read_symbol(struct symbol_list *list, const struct rows *row)
{
    uint64_t id = rows_integer(row, 0);
    if (id >= list->count)
        return store_fail_damaged(row->store, "a symbol's id is out of range", row->err);
    struct named_symbol symbol = {
        .function = {copy_cell(list, row, 1), copy_cell(list, row, 2), rows_integer(row, 3),
                     rows_integer(row, 4), rows_integer(row, 5)},
        .dso = string_pool_intern(&list->dsos, rows_text(row, 6)),
        .stable_dso = string_pool_intern(&list->dsos, rows_text(row, 7)),
        .dso_path = string_pool_intern(&list->dsos, rows_text(row, 8)),
    };
    list->items[id] = symbol;
    return (symbol.function.name && symbol.function.linkage_name && symbol.dso &&
            symbol.stable_dso && symbol.dso_path) ||
           fail_no_memory(row->err);
}

bool symbol_list_load(struct symbol_list *list, const struct store *store, struct error *err)
{
    if (!store_id_bound(store, "symbols", &list->count, err))
        return false;
    if (!(list->items = calloc(list->count, sizeof *list->items)))
        return fail_no_memory(err);
    struct rows rows =
        rows_start(store,
                   "SELECT symbol_id, name, linkage_name, sym_start, kind = 'inlined', "
                   "       code = 'jit' AND kind = 'function', dso, stable_dso, long_name "
                   "FROM symbol_facts CROSS JOIN dsos ON dsos.id = dso_id "
                   "LEFT JOIN symbol_info ON symbol_info.id = symbol_id",
                   err);
    while (rows_next(&rows))
        rows.failed = !read_symbol(list, &rows);
    return rows_finish(&rows);
}

void symbol_list_deinit(struct symbol_list *list)
{
    free(list->items);
    arena_deinit(&list->names);
    string_pool_deinit(&list->dsos);
}

uint8_t *symbol_list_match(const struct symbol_list *list, const char *function, const char *dso,
                           struct error *err)
{
    struct symbol_choice choice = {list->items, malloc(list->count), list->count};
    for (size_t id = 0; choice.marks && id < list->count; id++)
        choice.marks[id] = symbol_list_has(list, (int64_t)id);
    if (choice.marks && dso)
        narrow_to_dsos(&choice, dso);
    if (choice.marks && (!function || narrow_to_functions(&choice, function)))
        return choice.marks;
    free(choice.marks);
    return fail_no_memory(err), NULL;
}
