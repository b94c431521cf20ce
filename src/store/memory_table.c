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

bool word_table_add(struct word_table *table, const uint64_t *row, size_t width, struct error *err)
{
    return vector_append(&table->words, row, width) || fail_no_memory(err);
}

static bool has_words(void *source, size_t row)
{
    const struct word_table *table = source;
    return row * table->types.count < table->words.count;
}

void give_text_or_number(sqlite3_context *result, const char *text, bool is_number)
{
    if (is_number && text)
        sqlite3_result_int64(result, strtoll(text, NULL, 10));
    else
        sqlite3_result_text(result, text, -1, SQLITE_STATIC);
}

static void give_word(void *source, size_t row, int column, sqlite3_context *result)
{
    const struct word_table *table = source;
    uint64_t word = table->words.items[row * table->types.count + column];
    char type = table->types.items[column];
    if (type == 'I')
        sqlite3_result_int64(result, (int64_t)word);
    else
        give_text_or_number(result, text_of_word(word), type == 'D');
}

bool word_table_create(const struct store *store, struct word_table *table, const char *name,
                       const char *columns, struct error *err)
{
    if (!columns)
        return fail_no_memory(err);
    text_append_string(&table->columns, columns);
    for (const char *at = columns; *at; at += strspn(at, ", ")) {
        at += strcspn(at, ", ");
        table->columns.failed |= !vector_push(&table->types, *at == ' ' ? at[1] : 'I');
        at += strcspn(at, ",");
    }
    table->table =
        (struct memory_table){name, text_string(&table->columns), table, has_words, give_word};
    return (!table->columns.failed || fail_no_memory(err)) &&
           memory_table_create(store, &table->table, err);
}

void word_table_deinit(struct word_table *table)
{
    vector_free(&table->words);
    vector_free(&table->types);
    text_deinit(&table->columns);
}
