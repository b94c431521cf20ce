#include "query/select/rest.h"

#include "base/embed.h"
#include "query/select/filter.h"
#include "query/select/timing/during.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

EMBED_FILE(rest_of_waits_sql, "sql/reports/parts/rest_of_waits.sql");

// What tells the sums of the roll-ups apart. Single items have it too.
#define STACK "iif(call_path_id, call_path_id, -symbol_id)"

static bool may_clip(const struct selection *selection)
{
    return weighs_time(selection) && selection->needs_single_items;
}

void leave_out(struct selection *selection, const struct selection *taken)
{
    const char *identity = taken->needs_single_items ? "id" : STACK;
    selection->needs_single_items |= taken->needs_single_items;
    text_format(&selection->tables,
                "taken AS MATERIALIZED (WITH RECURSIVE %s\n    SELECT %s FROM selected),\n",
                text_string(&taken->summed_items),
                may_clip(selection) ? "id, time, duration, period" : identity);
    if (!may_clip(selection))
        text_format(next_condition(selection), "%s NOT IN taken", identity);
    // A recording that is taken whole is no run of the rest.
    if (filters_within_recordings(&taken->options) ==
        filters_within_recordings(&selection->options))
        text_format(&selection->recording_condition, " AND NOT (1%s)",
                    text_string(&taken->recording_condition));
}

void append_filtered(const struct selection *selection, const char *name, bool clips,
                     struct text *sql)
{
    text_format(sql, "%s AS NOT MATERIALIZED (\n    SELECT * FROM items%s)",
                selection->during ? "filtered" : name, text_string(&selection->condition));
    if (selection->during)
        append_during(selection, "filtered", name, clips, sql);
}

void append_selected(const struct selection *selection, const char *name, struct text *sql)
{
    bool has_rest = selection->options.without && may_clip(selection);
    append_filtered(selection, has_rest ? "untaken" : name, weighs_time(selection), sql);
    if (!has_rest)
        return;
    text_append_string(sql, ",\n");
    struct text columns = {0};
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++)
        if (field != ITEM_ID && field != ITEM_DURATION && field != ITEM_PERIOD)
            text_format(&columns, ", %s", item_columns[field].name);
    sql_expand(sql, rest_of_waits_sql,
               (struct sql_value[]){{"name", name}, {"columns", text_string(&columns)}, {0}});
    sql->failed |= columns.failed;
    text_deinit(&columns);
}
