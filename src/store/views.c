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

// A view names only those before it, so they are gone through from the last.
static void append_needed(const char *definitions, struct text *needs, struct text *views)
{
    const char *start = strstr(definitions, DEFINITION);
    if (!start)
        return;
    start += strlen(DEFINITION);
    const char *body = sql_skip_blanks(sql_token_end(sql_skip_blanks(sql_token_end(start))));
    const char *end = body;
    while (*end != ';')
        end = sql_token_end(end);
    append_needed(end, needs, views);

    char name[64];
    sqlite3_snprintf(sizeof name, name, "%.*s", (int)(sql_token_end(start) - start), start);
    if (!sql_names(text_string(needs), name))
        return;
    text_format(needs, "\n%.*s", (int)(end - body), body);
    text_format(views, "%s\n%s AS NOT MATERIALIZED (\n%.*s)", views->length ? "," : "WITH", name,
                (int)(end - body), body);
}

void store_append_views(const char *query, struct text *sql)
{
    struct text needs = {0}, views = {0};
    text_append_string(&needs, query);
    append_needed(own_view_definitions, &needs, &views);
    append_needed(perf_view_definitions, &needs, &views);
    text_format(sql, "%s%s", text_string(&views), views.length ? "\n        " : "");
    sql->failed |= needs.failed || views.failed;
    text_deinit(&needs);
    text_deinit(&views);
}
