#include "sqlite/staged_table.h"

#include "base/text.h"

static bool create_twin(const struct staged_table *table, struct connection *connection,
                        struct error *err)
{
    sqlite3_stmt *query = connection_select_row(
        connection, err, "SELECT substr(sql, instr(sql, '(')) FROM sqlite_master WHERE name = %Q",
        table->name);
    if (!query)
        return false;
    const unsigned char *columns = sqlite3_column_text(query, 0);
    bool ok = columns ? connection_run_format(connection, err, "CREATE TEMP TABLE staged_%s %s",
                                              table->name, columns)
                      : fail_no_memory(err);
    sqlite3_finalize(query);
    return ok;
}

static bool prepare_insert(struct staged_table *table, struct connection *connection,
                           size_t column_count, struct error *err)
{
    if (table->insert)
        return (size_t)sqlite3_bind_parameter_count(table->insert) == column_count ||
               FAIL(err, ERROR_OUTPUT,
                    "%s: internal error: table %s got a row with the wrong number of columns",
                    connection->vfs.output->destination.path, table->name);
    if (!create_twin(table, connection, err))
        return false;
    struct text parameters = {0};
    for (size_t i = 0; i < column_count; i++)
        text_append_string(&parameters, i ? ", ?" : "?");
    if (parameters.failed)
        fail_no_memory(err);
    else
        table->insert = connection_prepare(connection, err, "INSERT INTO staged_%s VALUES (%s)",
                                           table->name, text_string(&parameters));
    text_deinit(&parameters);
    return table->insert;
}

static int bind_cell(sqlite3_stmt *insert, int parameter, const struct cell *cell)
{
    if (cell->type == CELL_NULL)
        return sqlite3_bind_null(insert, parameter);
    if (cell->type == CELL_INTEGER)
        return sqlite3_bind_int64(insert, parameter, cell->integer);
    const char *bytes = cell->length ? cell->bytes : ""; // a null pointer would bind NULL
    if (cell->type == CELL_BLOB)
        return sqlite3_bind_blob64(insert, parameter, bytes, cell->length, SQLITE_STATIC);
    return sqlite3_bind_text64(insert, parameter, bytes, cell->length, SQLITE_STATIC, SQLITE_UTF8);
}

static bool insert_bound_row(const struct staged_table *table, const struct connection *connection,
                             struct error *err)
{
    sqlite3_step(table->insert);
    int result = sqlite3_reset(table->insert); // repeats the step's failure
    return result == SQLITE_OK || connection_fail(connection, result, err);
}

bool staged_table_write_row(struct staged_table *table, struct connection *connection,
                            const struct cell *cells, size_t column_count, struct error *err)
{
    if (!prepare_insert(table, connection, column_count, err))
        return false;
    for (size_t i = 0; i < column_count; i++) {
        int result = bind_cell(table->insert, (int)i + 1, &cells[i]);
        if (result != SQLITE_OK)
            return connection_fail(connection, result, err);
    }
    return insert_bound_row(table, connection, err);
}

bool staged_table_write_integer_rows(struct staged_table *table, struct connection *connection,
                                     const int64_t *values, size_t column_count, size_t row_count,
                                     struct error *err)
{
    bool ok = prepare_insert(table, connection, column_count, err);
    for (const int64_t *row = values; ok && row_count--; row += column_count) {
        for (size_t i = 0; i < column_count; i++)
            sqlite3_bind_int64(table->insert, (int)i + 1, row[i]);
        ok = insert_bound_row(table, connection, err);
    }
    return ok;
}

bool staged_table_copy(struct staged_table *table, struct connection *connection, struct error *err)
{
    return !table->insert ||
           connection_run_format(connection, err, "INSERT INTO %s SELECT * FROM staged_%s",
                                 table->name, table->name);
}

void staged_table_deinit(struct staged_table *table)
{
    sqlite3_finalize(table->insert);
    table->insert = NULL;
}
