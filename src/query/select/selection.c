#include "query/select/selection.h"

#include "base/embed.h"
#include "query/select/nearest.h"
#include "query/select/weighing.h"
#include "query/sql_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

EMBED_FILE(choose_event_sql, "sql/reports/parts/choose_event.sql");
EMBED_FILE(facts_sql, "sql/reports/parts/facts.sql");
EMBED_FILE(facts_of_format_1_sql, "sql/reports/parts/facts_of_format_1.sql");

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

void selection_expand(const struct selection *selection, const char *pattern, const char *schema,
                      struct text *sql)
{
    char event[24];
    snprintf(event, sizeof event, "%" PRId64, selection->event_id);
    sql_expand(sql, pattern, (struct sql_value[]){{"db", schema}, {"event", event}, {0}});
}

void selection_define_facts(const struct selection *selection, const char *schema, struct text *sql)
{
    selection_expand(selection, selection->store.format == 1 ? facts_of_format_1_sql : facts_sql,
                     schema, sql);
}

bool selection_define_items(const struct selection *selection, const char *schema, struct text *sql,
                            struct error *err)
{
    struct text condition = {0};
    bool ok = filter_to_sql(&selection->options.filter,
                            &(struct filter_context){&selection->store, schema}, &condition, err);
    selection_define_facts(selection, schema, sql);
    text_append_string(sql, ",\n");
    weigh_items(selection, schema, sql);
    text_format(sql, ",\nselected AS NOT MATERIALIZED (\n    SELECT * FROM items%s%s)",
                condition.length ? "\n    WHERE " : "", text_string(&condition));
    text_deinit(&condition);
    return ok && (!sql->failed || fail_no_memory(err));
}

static bool has_filter(const struct filter *filter)
{
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++)
        if (filter->values[kind])
            return true;
    return false;
}

bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err)
{
    *selection =
        (struct selection){.options = *options, .is_whole_event = !has_filter(&options->filter)};
    return store_open(&selection->store, path, err) && choose_event(selection, err) &&
           selection_define_items(selection, "", &selection->items, err);
}

void selection_close(struct selection *selection)
{
    store_close(&selection->store);
    text_deinit(&selection->event);
    text_deinit(&selection->other_events);
    text_deinit(&selection->items);
}

struct rows selection_rows(const struct selection *selection, const char *query, struct error *err)
{
    struct text sql = {0};
    text_format(&sql, "WITH RECURSIVE %s\n%s", text_string(&selection->items), query);
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    return rows;
}
