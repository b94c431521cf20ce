// An SQLite virtual table that can only be scanned.
#include "store/memory_table.h"

#include "base/text.h"
#include "store/sql_text.h"

#include <stdlib.h>

struct virtual_table {
    sqlite3_vtab base;
    const struct memory_table *table;
};

struct scan {
    sqlite3_vtab_cursor base;
    const struct memory_table *table;
    size_t row;
    bool has_row;
};

static int connect_table(sqlite3 *db, void *table, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **message)
{
    (void)count, (void)arguments, (void)message;
    struct virtual_table *created = calloc(1, sizeof *created);
    char *sql = sqlite3_mprintf("CREATE TABLE x (%s)", ((struct memory_table *)table)->columns);
    int code = created && sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    if (code != SQLITE_OK) {
        free(created);
        return code;
    }
    created->table = table;
    *result = &created->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

// SQLite's default estimate is that of a costly scan, which keeps it out of inner loops.
static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table;
    plan->estimatedRows = INT32_MAX;
    return SQLITE_OK;
}

static int open_scan(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    struct scan *scan = calloc(1, sizeof *scan);
    if (!scan)
        return SQLITE_NOMEM;
    scan->table = ((struct virtual_table *)table)->table;
    *result = &scan->base;
    return SQLITE_OK;
}

static int close_scan(sqlite3_vtab_cursor *scan)
{
    free(scan);
    return SQLITE_OK;
}

static int go_to_row(struct scan *scan, size_t row)
{
    scan->row = row;
    scan->has_row = scan->table->has_row(scan->table->source, row);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *scan, int plan, const char *plan_text, int count,
                      sqlite3_value **values)
{
    (void)plan, (void)plan_text, (void)count, (void)values;
    return go_to_row((struct scan *)scan, 0);
}

static int advance_scan(sqlite3_vtab_cursor *scan)
{
    return go_to_row((struct scan *)scan, ((struct scan *)scan)->row + 1);
}

static int scan_has_ended(sqlite3_vtab_cursor *scan)
{
    return !((struct scan *)scan)->has_row;
}

static int give_cell(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    const struct scan *scan = (struct scan *)cursor;
    scan->table->give_cell(scan->table->source, scan->row, column, result);
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *scan, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((struct scan *)scan)->row;
    return SQLITE_OK;
}

bool memory_table_create(const struct store *store, struct memory_table *table, struct error *err)
{
    static const sqlite3_module module = {
        .xCreate = connect_table,
        .xConnect = connect_table,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xBestIndex = plan_scan,
        .xOpen = open_scan,
        .xClose = close_scan,
        .xFilter = start_scan,
        .xNext = advance_scan,
        .xEof = scan_has_ended,
        .xColumn = give_cell,
        .xRowid = give_rowid,
    };
    struct text sql = {0};
    sql.failed = sqlite3_create_module(store->db, table->name, &module, table) != SQLITE_OK;
    text_format(&sql, "CREATE VIRTUAL TABLE temp.%s USING %s", table->name, table->name);
    bool ok = store_execute(store, sql_string(&sql), err);
    text_deinit(&sql);
    return ok;
}
