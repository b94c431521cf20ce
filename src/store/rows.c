// Queries, and what their failures mean.
#include "store/store.h"

#include "base/file.h"
#include "store/sql_text.h"

#include <errno.h>
#include <limits.h>

bool store_fail_damaged(const struct store *store, const char *cause, struct error *err)
{
    return FAIL(err, ERROR_INPUT, "%s: the database is damaged (%s); export the recording again",
                store->path, cause);
}

// The database is only read, so whatever SQLite makes or writes is a temporary file.
static bool fail_in_temporary_file(const struct store *store, int code, struct error *err)
{
    char *path = NULL;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_TEMPFILENAME, (void *)&path);
    error_set(err, ERROR_OUTPUT,
              "%.*s: cannot write a temporary file: %s; name another folder with TMPDIR",
              path && *path ? (int)(path_base_name(path) - path - 1) : INT_MAX,
              path && *path ? path : "TMPDIR",
              code ? file_failure(code) : sqlite3_errmsg(store->db));
    sqlite3_free(path);
    return false;
}

// To read a database in WAL mode, SQLite makes two files beside it.
static bool fail_in_wal_mode(const struct store *store, struct error *err)
{
    return FAIL(err, ERROR_INPUT,
                "%s: is in WAL mode, which needs a folder that can be written to; copy it to one, "
                "with its -wal file if it has one",
                store->path);
}

static bool word_failure(const struct store *store, struct error *err)
{
    int code = sqlite3_system_errno(store->db);
    switch (sqlite3_extended_errcode(store->db)) {
    case SQLITE_FULL:
        return fail_in_temporary_file(store, ENOSPC, err);
    case SQLITE_IOERR_WRITE:
    case SQLITE_IOERR_GETTEMPPATH:
        return fail_in_temporary_file(store, code, err);
    case SQLITE_CANTOPEN:
        if (is_shortage(code))
            return FAIL_ERRNO(err, ERROR_INPUT, code, "%s", store->path);
        return store->format ? fail_in_temporary_file(store, code, err)
                             : fail_in_wal_mode(store, err);
    case SQLITE_READONLY_DIRECTORY:
    case SQLITE_READONLY_CANTINIT:
        return fail_in_wal_mode(store, err);
    case SQLITE_READONLY_ROLLBACK:
        return FAIL(err, ERROR_INPUT,
                    "%s: an edit of it was interrupted, and has left a -journal file; keep that, "
                    "and let SQLite undo the edit: sqlite3 FILE 'PRAGMA quick_check'",
                    store->path);
    default:
        break;
    }
    switch (sqlite3_errcode(store->db)) {
    case SQLITE_NOMEM:
        return fail_no_memory(err);
    case SQLITE_INTERRUPT:
        return FAIL(err, ERROR_CANCELLED, "interrupted");
    case SQLITE_BUSY:
        return FAIL(err, ERROR_INPUT,
                    "%s: is locked by a program that is writing to it; commit or undo its changes",
                    store->path);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: // our queries are sound, so a table or a value is not
        return store_fail_damaged(store, sqlite3_errmsg(store->db), err);
    default:
        return FAIL(err, ERROR_INPUT, "%s: %s", store->path, sqlite3_errmsg(store->db));
    }
}

bool store_fail_in_sqlite(const struct store *store, struct error *err)
{
    word_failure(store, err);
    if (store->blame)
        store->blame(store, store->user_sql, err);
    return false;
}

void store_append_query(const struct store *store, const char *query, struct text *sql)
{
    sql_add_tables(sql, store->tables, query);
}

struct rows rows_start(const struct store *store, const char *sql, struct error *err)
{
    struct rows rows = {.store = store, .err = err};
    struct text whole = {.failed = !sql};
    store_append_query(store, sql ? sql : "", &whole);
    if (!(sql = sql_string(&whole)))
        rows.failed = !fail_no_memory(err);
    while (!rows.failed) {
        if (sqlite3_prepare_v2(store->db, sql, -1, &rows.statement, &sql) != SQLITE_OK)
            rows.failed = !store_fail_in_sqlite(store, err);
        else if (!sql[strspn(sql, " \n")])
            break;
        rows_next(&rows);
        rows_finish(&rows);
    }
    text_deinit(&whole);
    return rows;
}

struct rows rows_format(const struct store *store, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    struct rows rows = rows_start(store, sql, err);
    sqlite3_free(sql);
    return rows;
}

bool rows_next(struct rows *rows)
{
    if (rows->failed)
        return false;
    int result = sqlite3_step(rows->statement);
    if (result == SQLITE_ROW)
        rows->count++;
    else if (result != SQLITE_DONE)
        rows->failed = !store_fail_in_sqlite(rows->store, rows->err);
    return result == SQLITE_ROW;
}

bool rows_finish(struct rows *rows)
{
    if (sqlite3_finalize(rows->statement) != SQLITE_OK && !rows->failed)
        rows->failed = !store_fail_in_sqlite(rows->store, rows->err);
    rows->statement = NULL;
    return !rows->failed;
}

const char *rows_text(const struct rows *rows, int column)
{
    // If memory ran out here, the next step or the finish says so.
    const unsigned char *text = sqlite3_column_text(rows->statement, column);
    return text ? (const char *)text : "";
}

int rows_column(const struct rows *rows, const char *name)
{
    int column = sqlite3_column_count(rows->statement);
    while (--column >= 0 && sqlite3_stricmp(sqlite3_column_name(rows->statement, column), name))
        continue;
    return column;
}

bool store_number(const struct store *store, const char *sql, int64_t *number, struct error *err)
{
    struct rows rows = rows_start(store, sql, err);
    *number = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_finish(&rows);
}

bool store_execute(const struct store *store, const char *sql, struct error *err)
{
    int64_t none;
    return store_number(store, sql, &none, err);
}
