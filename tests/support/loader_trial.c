#include "support/loader_trial.h"

#include "base/text.h"

#include <unistd.h>

void run_sql(sqlite3 *db, const char *sql)
{
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    return statement;
}

int64_t select_number(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = prepare(db, sql);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    int64_t value = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return value;
}

void trial_begin(struct trial *trial, struct scratch *scratch, unsigned page_size,
                 const char *schema)
{
    *trial = (struct trial){.path = scratch_path(scratch, "loaded.db")};
    struct error err;
    assert_ok(
        output_file_init(&trial->output, &(struct database_options){.path = trial->path}, &err) &&
            connection_open(&trial->connection, &trial->output, page_size, &err) &&
            connection_run(&trial->connection, schema, &err) &&
            page_file_init(&trial->pages, &trial->output, &err),
        err);
    assert_int_equal(sqlite3_open(":memory:", &trial->reference), SQLITE_OK);
    run_sql(trial->reference, schema);
    run_sql(trial->reference, "BEGIN");
}

struct twin twin_open(struct trial *trial, const char *name, size_t column_count,
                      enum key_order order)
{
    struct error err;
    struct twin twin = {bulk_table_create(&trial->connection, &trial->pages, name, order, &err), 0};
    assert_ok(twin.bulk, err);
    struct text sql = {0};
    text_format(&sql, "INSERT INTO %s VALUES (?", name);
    for (size_t i = 1; i < column_count; i++)
        text_append_string(&sql, ", ?");
    text_append_string(&sql, ")");
    twin.insert = prepare(trial->reference, text_string(&sql));
    text_deinit(&sql);
    return twin;
}

static void insert_bound_row(const struct twin *twin)
{
    assert_int_equal(sqlite3_step(twin->insert), SQLITE_DONE);
    sqlite3_reset(twin->insert);
}

void twin_add_row(const struct twin *twin, const struct cell *cells, size_t column_count)
{
    struct error err;
    assert_ok(bulk_table_write_row(twin->bulk, cells, column_count, &err), err);
    sqlite3_clear_bindings(twin->insert);
    for (int i = 0; i < (int)column_count; i++) {
        const struct cell *cell = &cells[i];
        if (cell->type == CELL_INTEGER)
            sqlite3_bind_int64(twin->insert, i + 1, cell->integer);
        else if (cell->type == CELL_TEXT)
            sqlite3_bind_text(twin->insert, i + 1, cell->bytes, (int)cell->length, SQLITE_STATIC);
        else if (cell->type == CELL_BLOB)
            sqlite3_bind_blob(twin->insert, i + 1, cell->bytes, (int)cell->length, SQLITE_STATIC);
    }
    insert_bound_row(twin);
}

void twin_add_integer_rows(const struct twin *twin, const int64_t *values, size_t column_count,
                           size_t row_count)
{
    struct error err;
    assert_ok(bulk_table_write_integer_rows(twin->bulk, values, column_count, row_count, &err),
              err);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < column_count; i++)
            sqlite3_bind_int64(twin->insert, (int)i + 1, *values++);
        insert_bound_row(twin);
    }
}

void twin_close(const struct twin *twin)
{
    struct error err;
    assert_ok(bulk_table_finish(twin->bulk, &err), err);
    bulk_table_destroy(twin->bulk);
    sqlite3_finalize(twin->insert);
}

void assert_sound(sqlite3 *db)
{
    sqlite3_stmt *check = prepare(db, "PRAGMA integrity_check");
    assert_int_equal(sqlite3_step(check), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(check, 0), "ok");
    sqlite3_finalize(check);
}

void trial_publish(struct trial *trial)
{
    struct error err;
    connection_close(&trial->connection);
    assert_ok(page_file_finish(&trial->pages, &err) && output_file_publish(&trial->output, &err),
              err);
    assert_int_equal(sqlite3_open(trial->path, &trial->loaded), SQLITE_OK);
    assert_sound(trial->loaded);
}

void trial_end(struct trial *trial)
{
    connection_close(&trial->connection);
    output_file_deinit(&trial->output);
    assert_int_equal(sqlite3_close(trial->reference), SQLITE_OK);
    assert_int_equal(sqlite3_close(trial->loaded), SQLITE_OK);
    unlink(trial->path);
}

void assert_same_answer(const struct trial *trial, const char *sql)
{
    sqlite3_stmt *expected = prepare(trial->reference, sql), *got = prepare(trial->loaded, sql);
    while (sqlite3_step(expected) == SQLITE_ROW) {
        assert_int_equal(sqlite3_step(got), SQLITE_ROW);
        for (int i = 0; i < sqlite3_column_count(expected); i++) {
            assert_int_equal(sqlite3_column_type(got, i), sqlite3_column_type(expected, i));
            const void *bytes = sqlite3_column_blob(expected, i);
            int size = sqlite3_column_bytes(expected, i);
            assert_int_equal(sqlite3_column_bytes(got, i), size);
            assert_memory_equal(sqlite3_column_blob(got, i), bytes, size);
        }
    }
    assert_int_equal(sqlite3_step(got), SQLITE_DONE);
    sqlite3_finalize(expected);
    sqlite3_finalize(got);
}
