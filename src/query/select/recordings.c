#include "query/select/recordings.h"

#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>

struct rows selected_recordings(const struct selection *selection, struct error *err)
{
    struct text sql = {0};
    text_format(&sql,
                "SELECT DISTINCT recording_id "
                "FROM (SELECT machine_info.id AS machine_id, recording_id, first_time, last_time "
                "      FROM machine_info JOIN %s AS span ON span.id = recording_id) AS own "
                "WHERE (%" PRId64 " = 0 OR recording_id IN "
                "       (SELECT recording_id FROM recording_events WHERE evsel_id = %" PRId64
                "))%s",
                weighing_spans(selection), selection->event_id, selection->event_id,
                text_string(&selection->recording_condition));
    if (selection_filter(selection, FILTER_TIME))
        text_append_string(&sql, " AND EXISTS (SELECT 1 FROM windows WHERE machine_id = "
                                 "own.machine_id AND first <= last_time AND last >= first_time)");
    sql.failed |= selection->recording_condition.failed;
    struct rows rows =
        selection_rows(selection, text_string(&selection->items), sql_string(&sql), err);
    text_deinit(&sql);
    return rows;
}

bool count_selected_recordings(const struct selection *selection, size_t *count, struct error *err)
{
    struct rows rows = selected_recordings(selection, err);
    for (*count = 0; rows_next(&rows);)
        ++*count;
    return rows_finish(&rows);
}
