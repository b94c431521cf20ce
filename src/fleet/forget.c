#include "fleet/forget.h"

#include "base/embed.h"

EMBED_FILE(fleet_all_rows_of_sql, "sql/clickhouse/all_rows_of.sql");

struct forgetting {
    struct fleet_forget *request;
    struct text rows; // of `forgotten`
    struct tuple_table found;
    size_t count;
};

static bool take_row(void *context, struct reply_row *row, struct error *err)
{
    struct forgetting *forgetting = context;
    struct content_key content = take_key(row);
    put_key(&forgetting->rows, content);
    put_unsigned(&forgetting->rows, cursor_u16(&row->bytes), 2);
    return tuple_number(&forgetting->found, content.words) || fail_no_memory(err);
}

static bool try_choose(void *context, struct error *err)
{
    struct forgetting *forgetting = context;
    struct server *server = forgetting->request->server;
    struct fleet_selection selection = {.server = server, .filters = forgetting->request->filters};
    text_clear(&forgetting->rows);
    tuple_table_deinit(&forgetting->found);
    forgetting->found = (struct tuple_table){.width = KEY_WORDS};
    bool ok = fleet_selection_read(&selection, err) &&
              (selection.settings.has_all_tables ||
               FAIL(err, ERROR_INPUT, "%s: " TABLES_ARE_OLDER, server->url)) &&
              (selection.count || fleet_selection_has_samples(&selection, err)) &&
              server_select(server, fleet_all_rows_of_sql, &selection.contents,
                            ROW_READER("k2", take_row, forgetting), err);
    for (uint32_t number = 1; ok && number <= tuple_count(&selection.contents); number++)
        ok = tuple_find(&forgetting->found, tuple_at(&selection.contents, number)) ||
             server_fail_incomplete(server, "all the recordings", err);
    forgetting->count = selection.count;
    forgetting->request->needs_expire = *selection.settings.cluster;
    fleet_selection_deinit(&selection);
    return ok;
}

static bool try_write(void *context, struct error *err)
{
    struct forgetting *forgetting = context;
    return server_insert(forgetting->request->server, "forgotten", &forgetting->rows, err);
}

// Each step retries by itself, or a lost reply would lead to a choice among what is left.
bool fleet_forget(struct fleet_forget *forget, struct error *err)
{
    struct forgetting forgetting = {.request = forget};
    bool ok = server_retry(forget->server, try_choose, &forgetting, err) &&
              server_retry(forget->server, try_write, &forgetting, err);
    forget->count = ok ? forgetting.count : 0;
    text_deinit(&forgetting.rows);
    tuple_table_deinit(&forgetting.found);
    return ok && fleet_expire(forget->server, err);
}
