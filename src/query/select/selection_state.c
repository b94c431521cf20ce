#include "query/select/selection_state.h"

#include "store/sql_text.h"

#include <inttypes.h>
#include <stdio.h>

void selection_expand(const struct selection *selection, const char *pattern, struct text *sql)
{
    char event[24];
    snprintf(event, sizeof event, "%" PRId64, selection->event_id);
    sql_expand(sql, pattern, (struct sql_value[]){{"event", event}, {0}});
}

const char *selection_filter(const struct selection *selection, enum filter_kind kind)
{
    const struct filter *filter = selection->options.filters;
    while (filter->value && filter->kind != kind)
        filter++;
    return filter->value;
}

struct rows selection_rows(const struct selection *selection, const char *tables, const char *query,
                           struct error *err)
{
    struct text sql = {.failed = !query};
    text_format(&sql, "WITH RECURSIVE %s\n%s", tables, query ? query : "");
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    return rows;
}

void selection_remark(struct selection *selection, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format(&selection->remarks, "%s: ", selection->store.path);
    text_format_list(&selection->remarks, format, arguments);
    text_append(&selection->remarks, "", 1);
    va_end(arguments);
}

bool selection_check_samples(const struct selection *selection, struct error *err)
{
    const struct store *store = &selection->store;
    return selection->options.weighing == WEIGH_SPANS ||
           (selection->options.weighing == WEIGH_OFF_CPU && !store->has.waits_as_samples) ||
           store_check_samples(store, err);
}

struct text *next_condition(struct selection *selection)
{
    struct text *condition = &selection->condition;
    text_append_string(condition, condition->length ? "\n      AND " : "\n    WHERE ");
    return condition;
}
