#include "sqlite/connection.h"

enum {
    CACHE_KIB = 8192,                  // also what CREATE INDEX sorts in memory at a time
    STEPS_BETWEEN_CANCEL_CHECKS = 1000 // of SQLite's virtual machine
};

static int is_cancelled(void *output)
{
    return output_file_is_cancelled(output);
}

bool connection_open(struct connection *connection, struct output_file *output, unsigned page_size,
                     struct error *err)
{
    int result = output_vfs_register(&connection->vfs, output);
    if (result == SQLITE_OK)
        result = sqlite3_open_v2("output", &connection->db,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX |
                                     SQLITE_OPEN_PRIVATECACHE,
                                 connection->vfs.name);
    if (result != SQLITE_OK)
        return connection_fail(connection, result, err);
    sqlite3_progress_handler(connection->db, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled, output);
    // Builds of the library differ in their defaults, and the bulk loader writes no pointer maps.
    return connection_run_format(connection, err,
                                 "PRAGMA page_size = %u; PRAGMA journal_mode = OFF;"
                                 "PRAGMA auto_vacuum = NONE; PRAGMA locking_mode = NORMAL;"
                                 "PRAGMA cache_size = -%d; PRAGMA temp_store = FILE;"
                                 "PRAGMA temp.journal_mode = OFF; PRAGMA foreign_keys = OFF",
                                 page_size, CACHE_KIB);
}

void connection_close(struct connection *connection)
{
    sqlite3_close(connection->db);
    output_vfs_unregister(&connection->vfs);
    *connection = (struct connection){0};
}

bool connection_fail(const struct connection *connection, int result, struct error *err)
{
    if (result == SQLITE_NOMEM)
        return fail_no_memory(err);
    const struct output_file *output = connection->vfs.output;
    if (connection->vfs.failure)
        return destination_fail(&output->destination, connection->vfs.failure, err);
    return output_file_may_continue(output, err) &&
           FAIL(err, ERROR_OUTPUT, "%s: %s", output->destination.path,
                sqlite3_errmsg(connection->db));
}

bool connection_run(struct connection *connection, const char *sql, struct error *err)
{
    int result = sqlite3_exec(connection->db, sql, NULL, NULL, NULL);
    return result == SQLITE_OK || connection_fail(connection, result, err);
}

bool connection_run_format(struct connection *connection, struct error *err, const char *format,
                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    bool ok = sql ? connection_run(connection, sql, err) : fail_no_memory(err);
    sqlite3_free(sql);
    return ok;
}

sqlite3_stmt *connection_prepare(struct connection *connection, struct error *err,
                                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    int result = sql ? sqlite3_prepare_v2(connection->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    if (result != SQLITE_OK)
        connection_fail(connection, result, err);
    return statement;
}

struct cell cell_of(sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL || type == SQLITE_INTEGER)
        return optional_integer_cell(type == SQLITE_INTEGER, sqlite3_value_int64(value));
    const char *bytes = type == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
    return (struct cell){.type = type == SQLITE_BLOB ? CELL_BLOB : CELL_TEXT,
                         .bytes = bytes ? bytes : "",
                         .length = bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}
