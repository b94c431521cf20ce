#include "merge/own_objects.h"

#include "base/embed.h"

EMBED_FILE(own_objects_sql, "sql/merge/own_objects.sql");

enum {
    OBJECT_NAME,
    OBJECT_CREATE,
    OBJECT_SELECT, // NULL unless it has rows
    OBJECT_INSERT, // up to its values
    OBJECT_CLASHES,
};

static bool fail_to_keep(const struct rows *object, const char *cause)
{
    return FAIL(object->err, ERROR_INPUT,
                "%s: an append cannot keep its `%s`: %s; change that, or write to another file",
                object->store->path, rows_text(object, OBJECT_NAME), cause);
}

static bool copy_rows(const struct rows *object, sqlite3 *to)
{
    struct rows rows = rows_start(object->store, rows_text(object, OBJECT_SELECT), object->err);
    int count = sqlite3_column_count(rows.statement);
    struct text sql = {0};
    text_append_string(&sql, rows_text(object, OBJECT_INSERT));
    for (int i = 0; i < count; i++)
        text_format(&sql, "%s?%s", i ? "," : "(", i + 1 < count ? "" : ")");
    sqlite3_stmt *insert = NULL;
    int code = sqlite3_prepare_v2(to, text_string(&sql), -1, &insert, NULL);
    text_deinit(&sql);
    while (!code && rows_next(&rows)) {
        for (int i = 0; !code && i < count; i++)
            code = sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows.statement, i));
        if (!code && sqlite3_step(insert))
            code = sqlite3_reset(insert);
    }
    bool ok = rows_finish(&rows) && (!code || fail_to_keep(object, sqlite3_errmsg(to)));
    sqlite3_finalize(insert);
    return ok;
}

// Ours is there already, and must have all the columns that the old one has.
static bool check_ours(const struct rows *object, sqlite3 *to)
{
    if (rows_integer(object, OBJECT_CLASHES))
        return fail_to_keep(object, "cpexport now uses that name");
    struct rows columns = rows_start(
        object->store,
        "SELECT own.name FROM sqlite_schema AS t CROSS JOIN pragma_table_xinfo(t.name) AS own "
        "WHERE t.name = ? AND t.type = 'table'",
        object->err);
    const char *table = rows_text(object, OBJECT_NAME);
    sqlite3_bind_text(columns.statement, 1, table, -1, SQLITE_STATIC);
    while (rows_next(&columns))
        if (sqlite3_table_column_metadata(to, "main", table, rows_text(&columns, 0), NULL, NULL,
                                          NULL, NULL, NULL))
            columns.failed = !fail_to_keep(object, "it has a column that is not cpexport's");
    return rows_finish(&columns);
}

// Only the first statement runs, which is all that SQLite reads of a schema's entry.
static bool run(const struct rows *object, sqlite3 *to, const char *sql, bool *has_row)
{
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(to, sql, -1, &statement, NULL);
    if (!code && sqlite3_bind_parameter_count(statement))
        code = sqlite3_bind_text(statement, 1, rows_text(object, OBJECT_NAME), -1, SQLITE_STATIC);
    *has_row = !code && (code = sqlite3_step(statement)) == SQLITE_ROW;
    bool ok = *has_row || code == SQLITE_DONE || fail_to_keep(object, sqlite3_errmsg(to));
    sqlite3_finalize(statement);
    return ok;
}

static bool copy_object(const struct rows *object, sqlite3 *to)
{
    bool is_ours, unused;
    if (!run(object, to, "SELECT 1 FROM sqlite_schema WHERE name = ? AND name <> 'sqlite_sequence'",
             &is_ours))
        return false;
    if (is_ours)
        return check_ours(object, to);
    return run(object, to, rows_text(object, OBJECT_CREATE), &unused) &&
           (!*rows_text(object, OBJECT_SELECT) || copy_rows(object, to));
}

bool copy_own_objects(const struct store *from, sqlite3 *to, struct error *err)
{
    sqlite3_db_config(to, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    struct rows objects = rows_start(from, own_objects_sql, err);
    bool ok = sqlite3_exec(to, "BEGIN", NULL, NULL, NULL) == SQLITE_OK;
    while (ok && rows_next(&objects))
        objects.failed = !copy_object(&objects, to);
    return rows_finish(&objects) &&
           ((ok && sqlite3_exec(to, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) ||
            FAIL(err, ERROR_OUTPUT, "%s: cannot write the database: %s", from->path,
                 sqlite3_errmsg(to)));
}
