#include "cpstack/user_sql.h"

#include "cpstack/cpstack.h"
#include "cpstack/host.h"
#include "store/views.h"

#define BLANKS " \t\r\n"

enum {
    EXCERPT_BYTES = 40,
};

bool user_sql_enable(const struct store *store, struct error *err)
{
    // Debian's SQLite would else take the address of a function from a query.
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    // A name in double quotes that is no column's would else be a string, and select nothing.
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    // A view of the user's own runs only if the query names it: none has a table's name.
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
    return (cpstack_register(store->db, store) == SQLITE_OK || fail_no_memory(err)) &&
           store_create_views(store, err);
}

static const char *advice_for(const char *message)
{
    if (strstr(message, "misuse of aggregate") && strstr(message, "stack_profile"))
        return "; make the profile in a subquery, as in stack_top((SELECT stack_profile("
               "call_path_id, period) FROM sampled))";
    if (strcmp(message, "ambiguous column name: call_path_id") == 0)
        return "; name its table, as in FROM sampled AS s, stack_frames(s.call_path_id)";
    if (has_prefix(message, "no such table"))
        return "; see SELECT name FROM sqlite_schema";
    if (has_prefix(message, "no such column"))
        return "; text goes in single quotes, and SELECT * FROM sampled shows a sample's columns";
    return "";
}

// Words the connection's last error anew, if that is not the file's or the machine's.
static void blame_query(const struct store *store, const char *what, struct error *err)
{
    sqlite3 *db = store->db;
    const char *message = sqlite3_errmsg(db);
    switch (sqlite3_errcode(db)) {
    case FAILED_IN_STORE:
        error_set(err, ERROR_INPUT, "%s", message);
        break;
    case SQLITE_ERROR:
    case SQLITE_MISMATCH:
    case SQLITE_READONLY:
    case SQLITE_TOOBIG:
        error_set(err, ERROR_USAGE, "%s failed: %s%s", what, message, advice_for(message));
        break;
    default:
        break;
    }
}

bool user_sql_enable_within(struct store *store, const char *what, struct error *err)
{
    if (!user_sql_enable(store, err))
        return false;
    store->user_sql = what;
    store->blame = blame_query;
    return true;
}

bool user_sql_finish(struct rows *rows, const char *what)
{
    if (rows->failed)
        blame_query(rows->store, what, rows->err);
    return rows_finish(rows);
}

// SQLite takes these for statements that only read, and a pragma acts while it is prepared.
static int refuse_settings(void *context, int action, const char *first, const char *second,
                           const char *schema, const char *view)
{
    (void)context, (void)first, (void)second, (void)schema, (void)view;
    return action == SQLITE_PRAGMA || action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                   action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT
               ? SQLITE_DENY
               : SQLITE_OK;
}

static bool fail_as_no_query(const char *what, struct error *err)
{
    return FAIL(err, ERROR_USAGE,
                "%s may only read, as SELECT does; to write, attach or use a pragma, load "
                "libcpstack into sqlite3",
                what);
}

static bool fail_to_prepare(struct rows *rows, const char *what, const char *sql)
{
    sqlite3 *db = rows->store->db;
    struct error *err = rows->err;
    if (sqlite3_errcode(db) == SQLITE_AUTH)
        return fail_as_no_query(what, err);
    int offset = sqlite3_error_offset(db);
    store_fail_in_sqlite(rows->store, err);
    blame_query(rows->store, what, err);
    if (err->kind == ERROR_USAGE && offset >= 0 && (size_t)offset < strlen(sql)) {
        struct error bare = *err;
        error_set(err, ERROR_USAGE, "%s (at: %.*s)", bare.message,
                  (int)min_u64(strcspn(sql + offset, "\r\n"), EXCERPT_BYTES), sql + offset);
    }
    return false;
}

// SQLite passes over blanks, comments, semicolons and a byte order mark, and gives no statement for
// those alone.
static bool prepare(struct rows *rows, const char *what, const char *sql)
{
    sqlite3 *db = rows->store->db;
    const char *rest;
    if (sqlite3_prepare_v2(db, sql, -1, &rows->statement, &rest) != SQLITE_OK)
        return fail_to_prepare(rows, what, sql);
    if (!rows->statement)
        return FAIL(rows->err, ERROR_USAGE, "%s is empty", what);
    if (!sqlite3_stmt_readonly(rows->statement) || !sqlite3_column_count(rows->statement))
        return fail_as_no_query(what, rows->err);
    sqlite3_stmt *second = NULL;
    bool is_alone = sqlite3_prepare_v2(db, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    rest += strspn(rest, BLANKS);
    return is_alone || FAIL(rows->err, ERROR_USAGE, "%s must be one statement, but goes on: %.*s",
                            what, (int)min_u64(strcspn(rest, "\r\n"), EXCERPT_BYTES), rest);
}

struct rows user_sql_start(const struct store *store, const char *what, const char *sql,
                           struct error *err)
{
    struct rows rows = {.store = store, .err = err};
    sqlite3_set_authorizer(store->db, refuse_settings, NULL);
    rows.failed = !prepare(&rows, what, sql);
    sqlite3_set_authorizer(store->db, NULL, NULL);
    if (rows.failed)
        rows_finish(&rows);
    return rows;
}
