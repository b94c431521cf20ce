#include "cpstack/host.h"

#include <inttypes.h>

static void forget(struct host *host)
{
    question_cache_clear(&host->questions);
    snapshot_release(host->snapshot);
    host->snapshot = NULL;
}

void host_release(void *released)
{
    struct host *host = released;
    if (--host->references)
        return;
    forget(host);
    text_deinit(&host->scratch);
    vector_free(&host->chain.paths);
    free(host);
}

// SQLite learns of another connection's commit only when it begins to read, and *lock is a
// statement that makes it. That is seldom needed, since the query at hand mostly reads the database
// too.
static bool begin_reading(struct host *host, sqlite3_stmt **lock, struct version *version)
{
    int state = sqlite3_txn_state(host->db, "main");
    if (state == SQLITE_TXN_NONE &&
        (sqlite3_prepare_v2(host->db, "PRAGMA main.schema_version", -1, lock, NULL) != SQLITE_OK ||
         sqlite3_step(*lock) != SQLITE_ROW))
        return store_fail_in_sqlite(&(struct store){.db = host->db, .path = "main"}, &host->err);
    sqlite3_file_control(host->db, NULL, SQLITE_FCNTL_FILE_POINTER, (void *)&version->file);
    sqlite3_file_control(host->db, NULL, SQLITE_FCNTL_DATA_VERSION, &version->commits);
    version->own_changes = state == SQLITE_TXN_WRITE ? sqlite3_total_changes64(host->db) : -1;
    return true;
}

static bool read_from(struct host *host, const struct store *store, bool needs_places)
{
    return (host->snapshot || (host->snapshot = snapshot_load(store, &host->err))) &&
           (!needs_places || snapshot_read_places(host->snapshot, store, &host->err));
}

static bool read_database(struct host *host, bool needs_places)
{
    if (host->store)
        return read_from(host, host->store, needs_places);
    const char *file = sqlite3_db_filename(host->db, "main");
    struct store store;
    bool ok = store_borrow(&store, host->db, file && *file ? file : "main", &host->err) &&
              read_from(host, &store, needs_places);
    store_release(&store);
    return ok;
}

static bool refresh(struct host *host, struct version version, bool needs_places)
{
    if (version.file != host->version.file || version.commits != host->version.commits ||
        version.own_changes != host->version.own_changes)
        forget(host);
    host->version = version;
    if (host->snapshot && (!needs_places || host->snapshot->has_read_places))
        return true;
    host->is_reading = true;
    bool ok = read_database(host, needs_places);
    host->is_reading = false;
    return ok;
}

static struct snapshot *current_snapshot(struct host *host, bool needs_places)
{
    if (UNLIKELY(host->is_reading)) // which would else go on until the stack overflows
        return error_set(&host->err, ERROR_INPUT, "a generated column calls it"), NULL;
    sqlite3_stmt *lock = NULL;
    struct version version = {0};
    bool ok = begin_reading(host, &lock, &version) && refresh(host, version, needs_places);
    sqlite3_finalize(lock);
    return ok ? host->snapshot : NULL;
}

struct snapshot *host_snapshot(struct host *host)
{
    return current_snapshot(host, false);
}

struct snapshot *host_snapshot_with_places(struct host *host)
{
    return current_snapshot(host, true);
}

// On a copy, since SQLite converts a value in place, and the query may use it again.
static NOT_INLINED bool convert_to_integer(struct host *host, sqlite3_value *value,
                                           const char *what, int64_t *integer)
{
    sqlite3_value *copy = sqlite3_value_dup(value);
    if (!copy)
        return fail_no_memory(&host->err);
    int type = sqlite3_value_numeric_type(copy);
    *integer = sqlite3_value_int64(copy);
    bool ok = type == SQLITE_INTEGER ||
              (type == SQLITE_FLOAT && (double)*integer == sqlite3_value_double(copy));
    const char *text = type == SQLITE_BLOB ? NULL : (const char *)sqlite3_value_text(copy);
    if (!ok)
        error_set(&host->err, ERROR_USAGE, "%s is an integer, not %s%.40s%s", what, text ? "'" : "",
                  text ? text : "a blob", text ? "'" : "");
    sqlite3_value_free(copy);
    return ok;
}

bool host_read_integer(struct host *host, sqlite3_value *value, const char *what, int64_t *integer)
{
    if (UNLIKELY(sqlite3_value_type(value) != SQLITE_INTEGER))
        return convert_to_integer(host, value, what, integer);
    *integer = sqlite3_value_int64(value);
    return true;
}

bool host_read_path(struct host *host, const struct snapshot *snapshot, sqlite3_value *value,
                    uint32_t *path)
{
    int64_t id;
    if (!host_read_integer(host, value, "the first argument, a call_path_id,", &id))
        return false;
    *path = (uint32_t)id;
    return (uint64_t)id < snapshot_path_count(snapshot) ||
           FAIL(&host->err, ERROR_USAGE, "the main database has no call path %" PRId64, id);
}

int host_failure(const struct host *host, const char *function, char **message)
{
    enum error_kind kind = host->err.kind;
    *message = NULL;
    if (kind == ERROR_NO_MEMORY || kind == ERROR_CANCELLED)
        return kind == ERROR_CANCELLED ? SQLITE_INTERRUPT : SQLITE_NOMEM;
    bool is_stores = host->store && kind != ERROR_USAGE;
    *message = is_stores ? sqlite3_mprintf("%s", host->err.message)
                         : sqlite3_mprintf("%s: %s", function, host->err.message);
    return !*message ? SQLITE_NOMEM : is_stores ? FAILED_IN_STORE : SQLITE_ERROR;
}

void host_fail(const struct host *host, const char *function, sqlite3_context *call)
{
    char *message;
    int code = host_failure(host, function, &message);
    if (message)
        sqlite3_result_error(call, message, -1);
    sqlite3_result_error_code(call, code);
    sqlite3_free(message);
}
