#include "store/store.h"

#include "base/file.h"
#include "base/file_kind.h"
#include "sqlite/format.h"
#include "store/sql_text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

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

static bool fail_in_sqlite(const struct store *store, struct error *err)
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
    default:
        break;
    }
    switch (sqlite3_errcode(store->db)) {
    case SQLITE_NOMEM:
        return fail_no_memory(err);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: // our queries are sound, so a table or a value is not
        return store_fail_damaged(store, sqlite3_errmsg(store->db), err);
    default:
        return FAIL(err, ERROR_INPUT, "%s: %s", store->path, sqlite3_errmsg(store->db));
    }
}

struct rows rows_start(const struct store *store, const char *sql, struct error *err)
{
    struct rows rows = {.store = store, .err = err};
    if (!sql)
        rows.failed = !fail_no_memory(err);
    while (!rows.failed) {
        if (sqlite3_prepare_v2(store->db, sql, -1, &rows.statement, &sql) != SQLITE_OK)
            rows.failed = !fail_in_sqlite(store, err);
        else if (!sql[strspn(sql, " \n")])
            break;
        rows_next(&rows);
        rows_finish(&rows);
    }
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
        rows->failed = !fail_in_sqlite(rows->store, rows->err);
    return result == SQLITE_ROW;
}

bool rows_finish(struct rows *rows)
{
    if (sqlite3_finalize(rows->statement) != SQLITE_OK && !rows->failed)
        rows->failed = !fail_in_sqlite(rows->store, rows->err);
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

static bool check_content(const char *path, struct error *err)
{
    enum file_kind kind;
    int code = file_identify(path, &kind);
    if (code)
        return FAIL(err, ERROR_INPUT, "%s: %s", path, file_failure(code));
    if (kind == FILE_RECORDING)
        return FAIL(err, ERROR_INPUT,
                    "%s: is a perf recording, not a database; convert it first with cpexport",
                    path);
    return kind == FILE_DATABASE ||
           FAIL(err, ERROR_INPUT, "%s: not an SQLite database; make one with cpexport", path);
}

static bool check_format(struct store *store, struct error *err)
{
    int64_t application, version;
    if (!store_number(store, "PRAGMA application_id", &application, err) ||
        !store_number(store, "PRAGMA user_version", &version, err))
        return false;
    if (application != DATABASE_APPLICATION_ID)
        return FAIL(err, ERROR_INPUT,
                    "%s: not a cpexport database; if perf's own exporter made it, convert the "
                    "recording with cpexport instead",
                    store->path);
    if (version > DATABASE_FORMAT_VERSION)
        return FAIL(err, ERROR_INPUT,
                    "%s: has format version %" PRId64 ", which is later than this release's %d; "
                    "use a newer cpquery and cpexport",
                    store->path, version, DATABASE_FORMAT_VERSION);
    store->format = version;
    return version > 0 || store_fail_damaged(store, "it has no format version", err);
}

static bool open_untrusted(struct store *store, struct error *err)
{
    // After ./ SQLite cannot take the name for a URI, or for :memory:.
    char *path = sqlite3_mprintf("%s%s", *store->path == '/' ? "" : "./", store->path);
    if (!path)
        return fail_no_memory(err);
    int result =
        sqlite3_open_v2(path, &store->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_free(path);
    if (result == SQLITE_CANTOPEN)
        return FAIL_ERRNO(err, ERROR_INPUT, sqlite3_system_errno(store->db), "%s", store->path);
    if (result != SQLITE_OK)
        return fail_in_sqlite(store, err);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    return true;
}

bool store_open(struct store *store, const char *path, struct error *err)
{
    *store = (struct store){.path = path};
    if (!check_content(path, err) || !open_untrusted(store, err) || !check_format(store, err))
        return false;
    // The cache, in KiB, holds a large call tree. It also sizes the sorter's runs, which are slower
    // when longer.
    return store_execute(store, "PRAGMA cell_size_check = ON; PRAGMA cache_size = -32768", err);
}

void store_close(struct store *store)
{
    sqlite3_close(store->db);
    store->db = NULL;
}

bool store_has_only_sums(const struct store *store, bool *is_so, struct error *err)
{
    // A user may have dropped `samples` to save room, which the roll-ups survive.
    int64_t has_table, found = 0;
    bool ok =
        store_number(store, "SELECT 1 FROM sqlite_schema WHERE name = 'samples'", &has_table,
                     err) &&
        (!has_table ||
         store_number(store,
                      "SELECT NOT EXISTS (SELECT 1 FROM samples WHERE id > 0) FROM function_totals",
                      &found, err));
    *is_so = found;
    return ok;
}

bool store_id_bound(const struct store *store, const char *table, size_t *bound, struct error *err)
{
    struct text sql = {0};
    text_format(&sql, "SELECT max(id) FROM %s", table);
    int64_t last, pages, page_size;
    bool ok = store_number(store, sql_string(&sql), &last, err) &&
              store_number(store, "PRAGMA page_count", &pages, err) &&
              store_number(store, "PRAGMA page_size", &page_size, err);
    text_deinit(&sql);
    *bound = (size_t)last + 1;
    return ok && ((uint64_t)last < min_u64(pages * page_size, INT32_MAX) ||
                  store_fail_damaged(store, "it has more ids than rows", err));
}

bool store_check_tree(const struct store *store, struct error *err)
{
    int64_t is_tree;
    return store_number(store,
                        "SELECT count(*) = 0 OR (count(*) = max(id) AND min(CASE id "
                        "  WHEN 1 THEN parent_id IS 0 "
                        "  ELSE (parent_id BETWEEN 1 AND id - 1) IS TRUE END)) "
                        "FROM call_paths WHERE id > 0",
                        &is_tree, err) &&
           (is_tree || store_fail_damaged(store, "its call paths do not form a tree", err));
}
