#include "store/formats.h"

#include "base/embed.h"
#include "sqlite/format.h"
#include "store/sql_text.h"
#include "tables/tables.h"

#include <stdio.h>

EMBED_FILE(inferred_text, "sql/store/inferred.txt");
EMBED_FILE(symbol_facts_sql, "sql/store/symbol_facts.sql");

// How many columns a table had in each released format. New ones only ever come at the end.
static const uint8_t released_columns[TABLE_COUNT][2] = {
    [TABLE_SELECTED_EVENTS] = {2, 2},  [TABLE_MACHINES] = {3, 3},
    [TABLE_THREADS] = {5, 5},          [TABLE_COMMS] = {6, 6},
    [TABLE_COMM_THREADS] = {3, 3},     [TABLE_DSOS] = {5, 5},
    [TABLE_SYMBOLS] = {6, 6},          [TABLE_BRANCH_TYPES] = {2, 2},
    [TABLE_SAMPLES] = {25, 25},        [TABLE_CALL_PATHS] = {4, 4},
    [TABLE_CALLS] = {14, 14},          [TABLE_CONTEXT_SWITCHES] = {9, 9},
    [TABLE_RECORDINGS] = {12, 21},     [TABLE_RECORDING_LABELS] = {0, 4},
    [TABLE_RECORDING_EVENTS] = {0, 8}, [TABLE_MACHINE_INFO] = {0, 2},
    [TABLE_EVENT_INFO] = {8, 9},       [TABLE_DIAGNOSTICS] = {5, 6},
    [TABLE_DSO_INFO] = {4, 9},         [TABLE_SYMBOL_KINDS] = {0, 3},
    [TABLE_SYMBOL_INFO] = {2, 2},      [TABLE_CALL_PATH_INFO] = {7, 7},
    [TABLE_CALL_PATH_LINES] = {4, 4},  [TABLE_CALL_PATH_TOTALS] = {7, 7},
    [TABLE_FUNCTION_TOTALS] = {9, 9},  [TABLE_EDGE_TOTALS] = {6, 6},
    [TABLE_SAMPLE_FIELDS] = {4, 4},    [TABLE_BRANCH_ENTRIES] = {10, 12},
    [TABLE_WAITS] = {0, 12},           [TABLE_PROCESSES] = {0, 8},
    [TABLE_INSTRUCTIONS] = {0, 13},    [TABLE_SOURCE_FILES] = {0, 7},
};
_Static_assert(DATABASE_FORMAT_VERSION <= COUNT_OF(released_columns[0]) + 1,
               "add the last released format to released_columns");

// An export or a user may drop these to save room. Any other is missed by the query that reads it.
static const bool may_be_dropped[TABLE_COUNT] = {
    [TABLE_SAMPLES] = true,       [TABLE_CALLS] = true,          [TABLE_CONTEXT_SWITCHES] = true,
    [TABLE_SAMPLE_FIELDS] = true, [TABLE_BRANCH_ENTRIES] = true, [TABLE_WAITS] = true,
};

static size_t columns_in_format(enum table table, int64_t format)
{
    return format < DATABASE_FORMAT_VERSION ? released_columns[table][format - 1]
                                            : table_describe(table)->column_count;
}

#define SHADOW "%s AS NOT MATERIALIZED (SELECT "

// *count is 0 if there is no such table.
static bool count_columns(const struct store *store, const char *source, size_t *count,
                          struct error *err)
{
    char *sql = sqlite3_mprintf("SELECT * FROM %s", source);
    sqlite3_stmt *statement = NULL;
    int code = sql ? sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    bool ok = code == SQLITE_OK || code == SQLITE_ERROR ||
              (sql ? store_fail_in_sqlite(store, err) : fail_no_memory(err));
    *count = (size_t)sqlite3_column_count(statement);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return ok;
}

// Appends the entry for a table or, if there is one, its column. False if it has none.
static bool append_inferred(struct text *sql, const char *table, const char *column)
{
    char key[128];
    int length = snprintf(key, sizeof key, "\n%s%s%s:", table, *column ? "." : "", column);
    const char *entry = strstr(inferred_text, key);
    if (entry)
        text_format(sql, "(%.*s)", (int)(strstr(entry, ";\n") - entry - length), entry + length);
    return entry;
}

// `source` has the first `count` columns.
static void append_shadow(struct text *sql, const struct table_description *table,
                          const char *source, size_t count)
{
    text_format(sql, SHADOW, table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        text_append_string(sql, i ? ", " : "");
        if (i >= count)
            text_append_string(sql, count && append_inferred(sql, table->name, table->columns[i])
                                        ? " AS "
                                        : "NULL AS ");
        text_append_string(sql, table->columns[i]);
    }
    if (count)
        text_format(sql, " FROM %s AS own),\n", source);
    else
        text_append_string(sql, " WHERE 0),\n");
}

static bool present_table(const struct store *store, const char *schema, enum table id,
                          struct text *sql, struct error *err)
{
    const struct table_description *table = table_describe(id);
    size_t expected = columns_in_format(id, store->format), found = 0;
    struct text source = {0};
    if (expected)
        text_format(&source, "main.%s", table->name);
    bool ok = !(expected || append_inferred(&source, table->name, "")) ||
              count_columns(store, text_string(&source), &found, err);
    if (expected && schema) {
        text_clear(&source);
        text_format(&source, "%s.%s", schema, table->name);
    }
    size_t count = !expected || (!found && may_be_dropped[id]) ? found : expected;
    if (schema || !expected || count < table->column_count || found > count)
        append_shadow(sql, table, text_string(&source), count);
    sql->failed |= source.failed;
    text_deinit(&source);
    return ok;
}

bool store_present(const struct store *store, const char *schema, struct text *tables,
                   struct error *err)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!present_table(store, schema, table, tables, err))
            return false;
    text_append(tables, symbol_facts_sql, strlen(symbol_facts_sql) - strlen("\n"));
    return !tables->failed || fail_no_memory(err);
}

bool store_shadows(const struct store *store, enum table table)
{
    char start[128];
    snprintf(start, sizeof start, "\n" SHADOW, table_describe(table)->name);
    return has_prefix(store->tables, start + 1) || strstr(store->tables, start);
}

bool store_check_tables(const struct store *store, struct error *err)
{
    struct rows rows = rows_start(
        store, "SELECT name FROM main.sqlite_schema WHERE type <> 'trigger' AND NOT rootpage", err);
    while (rows_next(&rows))
        for (enum table table = 0; table < TABLE_COUNT; table++)
            if (columns_in_format(table, store->format) &&
                sqlite3_stricmp(rows_text(&rows, 0), table_describe(table)->name) == 0)
                rows.failed = !store_fail_damaged(store, "a view stands in a table's place", err);
    return rows_finish(&rows);
}

bool store_guess_format(const struct store *store, int64_t *format, struct error *err)
{
    *format = DATABASE_FORMAT_VERSION;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        size_t found;
        char source[128];
        snprintf(source, sizeof source, "main.%s", table_describe(table)->name);
        if (!count_columns(store, source, &found, err))
            return false;
        while (*format && !may_be_dropped[table] && found < columns_in_format(table, *format))
            --*format;
    }
    return true;
}
