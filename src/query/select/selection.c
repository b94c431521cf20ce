#include "query/select/selection.h"

#include "base/embed.h"
#include "query/select/nearest.h"
#include "query/sql_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

EMBED_FILE(choose_event_sql, "sql/reports/parts/choose_event.sql");
EMBED_FILE(rollups_sql, "sql/reports/parts/rollups.sql");
EMBED_FILE(recount_sql, "sql/reports/parts/recount.sql");

enum {
    EVENT_ID,
    EVENT_NAME,
    EVENT_MATCHES,
    EVENT_SAMPLES,
};

static bool read_events(struct selection *selection, const char *sql, bool *found,
                        struct error *err)
{
    struct text *others = &selection->other_events;
    struct rows rows = rows_start(&selection->store, sql, err);
    while (rows_next(&rows)) {
        if (rows.count == 1) {
            *found = rows_integer(&rows, EVENT_MATCHES);
            selection->event_id = rows_integer(&rows, EVENT_ID);
            text_append_string(&selection->event, rows_text(&rows, EVENT_NAME));
        } else if (rows_integer(&rows, EVENT_SAMPLES)) {
            text_format(others, "%s%s", others->length ? ", " : "", rows_text(&rows, EVENT_NAME));
        }
    }
    return rows_finish(&rows) &&
           (!(selection->event.failed || others->failed) || fail_no_memory(err));
}

static bool choose_event(struct selection *selection, struct error *err)
{
    const char *wanted = selection->options.event;
    struct text literal = {0}, sql = {0};
    if (wanted)
        sql_quote(&literal, wanted, strlen(wanted));
    sql.failed = literal.failed;
    sql_expand(&sql, choose_event_sql,
               (struct sql_value[]){{"wanted", wanted ? text_string(&literal) : "NULL"}, {0}});
    bool found = false, ok = read_events(selection, sql_string(&sql), &found, err);
    text_deinit(&literal);
    text_deinit(&sql);
    return ok && (found || !wanted ||
                  fail_with_nearest(&selection->store, "event", wanted,
                                    "SELECT DISTINCT name FROM selected_events WHERE id > 0", err));
}

static void expand(const struct selection *selection, const char *pattern, const char *prefix,
                   const char *condition, struct text *sql)
{
    char event[24];
    snprintf(event, sizeof event, "%" PRId64, selection->event_id);
    sql_expand(sql, pattern,
               (struct sql_value[]){{"db", prefix}, {"event", event}, {"filters", condition}, {0}});
}

void selection_read_rollups(const struct selection *selection, const char *prefix, struct text *sql)
{
    expand(selection, rollups_sql, prefix, "", sql);
}

bool selection_define_costs(const struct selection *selection, const char *schema, struct text *sql,
                            struct error *err)
{
    struct text condition = {0};
    bool ok = filter_to_sql(&selection->options.filter, &selection->store, schema, &condition, err);
    expand(selection, condition.length ? recount_sql : rollups_sql, schema, text_string(&condition),
           sql);
    text_deinit(&condition);
    return ok;
}

static bool define_leaves(struct selection *selection, struct error *err)
{
    struct text condition = {0}, *sql = &selection->leaves;
    bool ok = filter_to_sql(&selection->options.filter, &selection->store, "", &condition, err);
    selection->is_filtered = condition.length;
    if (selection->is_filtered) {
        expand(selection,
               "SELECT call_path_id, symbol_id, 1, period FROM samples "
               "WHERE id > 0 AND evsel_id = {event} AND {filters}",
               "", text_string(&condition), sql);
    } else {
        text_append_string(sql, "WITH ");
        selection_read_rollups(selection, "", sql);
        text_append_string(sql, "SELECT * FROM leaves");
    }
    text_deinit(&condition);
    return ok;
}

bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err)
{
    *selection = (struct selection){.options = *options};
    return store_open(&selection->store, path, err) && choose_event(selection, err) &&
           define_leaves(selection, err);
}

void selection_close(struct selection *selection)
{
    store_close(&selection->store);
    text_deinit(&selection->event);
    text_deinit(&selection->other_events);
    text_deinit(&selection->leaves);
}

bool selection_is_empty(const struct selection *selection, bool *is_empty, struct error *err)
{
    struct rows rows = rows_start(&selection->store, sql_string(&selection->leaves), err);
    *is_empty = !rows_next(&rows);
    return rows_finish(&rows);
}
