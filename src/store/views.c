#include "store/views.h"

#include "base/embed.h"
#include "store/formats.h"
#include "store/sql_text.h"

EMBED_FILE(own_view_definitions, "sql/schema/views.sql");
EMBED_FILE(perf_view_definitions, "sql/schema/perf_views.sql");

#define DEFINITION "\nCREATE VIEW "

// Runs the first statement, and empties the text.
static bool run_first(const struct store *store, struct text *sql, struct error *err)
{
    struct rows rows = {.store = store, .err = err};
    if (sql->failed)
        return fail_no_memory(err);
    if (sqlite3_prepare_v2(store->db, text_string(sql), -1, &rows.statement, NULL) != SQLITE_OK)
        return store_fail_in_sqlite(store, err);
    text_clear(sql);
    rows_next(&rows);
    return rows_finish(&rows);
}

static bool create_shadows(const struct store *store, struct text *sql, struct error *err)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (!store_shadows(store, table))
            continue;
        const char *name = table_describe(table)->name;
        text_format(sql, "CREATE TEMP VIEW %s AS ", name);
        store_append_query(store, "SELECT * FROM ", sql);
        text_append_string(sql, name);
        if (!run_first(store, sql, err))
            return false;
    }
    return true;
}

static bool create_defined(const struct store *store, const char *definitions, struct text *sql,
                           struct error *err)
{
    for (const char *at = definitions; (at = strstr(at, DEFINITION));) {
        at += strlen(DEFINITION);
        text_format(sql, "CREATE TEMP VIEW %s", at);
        if (!run_first(store, sql, err))
            return false;
    }
    return true;
}

bool store_create_views(const struct store *store, struct error *err)
{
    struct text sql = {0};
    bool ok = create_shadows(store, &sql, err) &&
              create_defined(store, perf_view_definitions, &sql, err) &&
              create_defined(store, own_view_definitions, &sql, err);
    text_deinit(&sql);
    return ok;
}
