#include "sqlite/staged_table.h"

#include "base/text.h"

// Runs the SQL that a query, which this finalizes, gives as its one value.
static bool run_selected(struct connection *connection, sqlite3_stmt *query, struct error *err)
{
    if (!query)
        return false;
    const char *selected = (const char *)sqlite3_column_text(query, 0);
    char *sql = selected ? sqlite3_mprintf("%s", selected) : NULL;
    sqlite3_finalize(query); // nothing can be dropped while it runs
    bool ok = sql ? connection_run(connection, sql, err) : fail_no_memory(err);
    sqlite3_free(sql);
    return ok;
}

// With the very same definition, the copy moves whole records without decoding them.
static bool create_twin(const struct staged_table *table, struct connection *connection,
                        struct error *err)
{
    sqlite3_stmt *query = connection_select_row(
        connection, err,
        "SELECT 'CREATE TEMP TABLE staged_' || name || substr(sql, instr(sql, '('))"
        "FROM sqlite_master WHERE name = %Q",
        table->name);
    return run_selected(connection, query, err);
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

// Indexes are dropped and made again, since sorting costs half as much as inserting at random.
bool staged_table_copy(struct staged_table *table, struct connection *connection, struct error *err)
{
    if (!table->insert)
        return true;
    sqlite3_stmt *query = connection_select_row(
        connection, err,
        "SELECT printf('%%s INSERT INTO %s SELECT * FROM staged_%s; %%s',"
        "              group_concat('DROP INDEX ' || name || ';', ''), group_concat(sql, ';'))"
        "FROM sqlite_master WHERE type = 'index' AND tbl_name = %Q",
        table->name, table->name, table->name);
    return run_selected(connection, query, err);
}

void staged_table_deinit(struct staged_table *table)
{
    sqlite3_finalize(table->insert);
    table->insert = NULL;
}
