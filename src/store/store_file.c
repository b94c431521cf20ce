// Opens a database by its path. Nothing else in the store opens or configures a connection.
#include "store/store.h"

#include "base/file.h"
#include "base/file_kind.h"
#include "store/formats.h"

enum {
    LOCK_PATIENCE_MS = 3000,
};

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
        return store_fail_in_sqlite(store, err);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_timeout(store->db, LOCK_PATIENCE_MS);
    return true;
}

bool store_open(struct store *store, const char *path, struct error *err)
{
    *store = (struct store){.path = path};
    // The cache, in KiB, holds a large call tree. It also sizes the sorter's runs, which are slower
    // when longer. One transaction sees one state of the file, and locks it only once.
    return check_content(path, err) && open_untrusted(store, err) &&
           store_execute(store, "PRAGMA cell_size_check = ON; PRAGMA cache_size = -32768; BEGIN",
                         err) &&
           store_begin(store, NULL, err);
}

void store_close(struct store *store)
{
    store_release(store);
    sqlite3_close(store->db);
    store->db = NULL;
}
