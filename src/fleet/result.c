#include "fleet/result.h"

#include "base/utf8.h"
#include "query/formats/data_formats.h"
#include "store/memory_table.h"

bool result_add(struct result *result, const struct cell *cells, struct error *err)
{
    struct text valid = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < result->width; i++) {
        struct cell cell = cells[i];
        if (cell.type == CELL_TEXT) {
            text_clear(&valid);
            text_append_utf8(&valid, cell.bytes, cell.length);
            cell = string_cell(arena_copy_string(&result->strings, text_string(&valid)));
            ok = cell.bytes && !valid.failed;
        }
        ok = ok && vector_push(&result->cells, cell);
    }
    text_deinit(&valid);
    return ok || fail_no_memory(err);
}

void result_deinit(struct result *result)
{
    vector_free(&result->cells);
    arena_deinit(&result->strings);
}

static bool has_row(void *source, size_t row)
{
    const struct result *result = source;
    return row * result->width < result->cells.count;
}

static void give_cell(void *source, size_t row, int column, sqlite3_context *value)
{
    const struct result *result = source;
    const struct cell *cell = &result->cells.items[row * result->width + column];
    if (cell->type == CELL_TEXT)
        sqlite3_result_text(value, cell->bytes, -1, SQLITE_STATIC);
    else if (cell->type == CELL_INTEGER)
        sqlite3_result_int64(value, cell->integer);
}

static bool print_rows(struct rows rows, const struct text_column *columns,
                       const struct printing *printing)
{
    struct text_layout layout = {.columns = columns,
                                 .is_markdown = printing->format == FORMAT_MARKDOWN};
    if (rows.failed)
        return rows_finish(&rows);
    if (printing->format == FORMAT_CSV)
        write_csv(&rows, printing->output);
    else if (printing->format == FORMAT_JSON)
        write_json(&rows, printing->output);
    else
        write_text_table(&rows, &layout, printing->output);
    return rows_finish(&rows);
}

bool result_print(struct result *result, const char *query, const struct text_column *columns,
                  const struct printing *printing, struct error *err)
{
    struct store store = {.path = "the result"};
    struct memory_table table = {.name = "result",
                                 .columns = result->columns,
                                 .source = result,
                                 .has_row = has_row,
                                 .give_cell = give_cell};
    bool ok = (sqlite3_open(":memory:", &store.db) == SQLITE_OK || fail_no_memory(err)) &&
              memory_table_create(&store, &table, err) &&
              print_rows(rows_start(&store, query, err), columns, printing);
    store_close(&store);
    return ok;
}
