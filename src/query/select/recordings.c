#include "query/select/recordings.h"

#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>

static struct rows select_of_recordings(const struct selection *selection, const char *column,
                                        struct error *err)
{
    struct text sql = {0};
    text_format(
        &sql,
        "SELECT DISTINCT %s "
        "FROM (SELECT machine_info.id AS machine_id, recording_id, first_time, last_time "
        "      FROM machine_info JOIN %s AS span ON span.id = recording_id) AS own "
        "WHERE (%" PRId64 " = 0 OR recording_id IN "
        "       (SELECT recording_id FROM recording_events WHERE evsel_id = %" PRId64 "))%s%s",
        column, weighing_spans(selection), selection->event_id, selection->event_id,
        text_string(&selection->recording_condition), text_string(&selection->condition_on_items));
    if (selection_filter(selection, FILTER_TIME))
        text_append_string(&sql, " AND EXISTS (SELECT 1 FROM windows WHERE machine_id = "
                                 "own.machine_id AND first <= last_time AND last >= first_time)");
    sql.failed |= selection->recording_condition.failed || selection->condition_on_items.failed;
    struct rows rows =
        selection_rows(selection, text_string(&selection->items), sql_string(&sql), err);
    text_deinit(&sql);
    return rows;
}

struct rows selected_recordings(const struct selection *selection, struct error *err)
{
    return select_of_recordings(selection, "recording_id", err);
}

// Sets a bit for each value of `as_recorded`.
static bool add_kinds_of_chains(const struct selection *selection, unsigned *kinds,
                                struct error *err)
{
    struct rows rows = select_of_recordings(
        selection, "(SELECT as_recorded IS NOT 0 FROM recordings WHERE id = own.recording_id)",
        err);
    while (rows_next(&rows))
        *kinds |= 1U << rows_integer(&rows, 0);
    return rows_finish(&rows);
}

bool remark_on_unlike_chains(const struct selection *before, struct selection *after,
                             struct error *err)
{
    unsigned of_before = 0, of_after = 0;
    if (!add_kinds_of_chains(before, &of_before, err) ||
        !add_kinds_of_chains(after, &of_after, err))
        return false;
    if (of_before && of_after && of_before != of_after)
        selection_remark(after,
                         "one side has more of its chains as recorded, as earlier releases leave "
                         "them; totals may differ for that alone. Export both again, or the "
                         "other with --as-recorded");
    return !after->remarks.failed || fail_no_memory(err);
}

bool count_selected_recordings(const struct selection *selection, size_t *count, struct error *err)
{
    struct rows rows = selected_recordings(selection, err);
    for (*count = 0; rows_next(&rows);)
        ++*count;
    return rows_finish(&rows);
}
