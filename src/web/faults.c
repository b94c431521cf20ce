#include "web/faults.h"

#include "base/embed.h"
#include "query/formats/data_formats.h"
#include "store/sql_text.h"

#include <inttypes.h>

EMBED_FILE(page_missing_sql, "sql/reports/page_missing.sql");

static const char recordings_sql[] =
    "SELECT id, " RECORDING_TITLE ", lost_samples, kept FROM recordings LEFT JOIN "
    "(SELECT recording_id AS id, sum(samples) AS kept FROM recording_events GROUP BY 1) USING (id) "
    "WHERE id IN ({recordings})";

static struct rows rows_of_recordings(const struct views *views, const char *query,
                                      struct error *err)
{
    struct text ids = {0}, sql = {0};
    vector_each (view, &views->list)
        vector_each (id, &view->recordings)
            text_format(&ids, "%s%" PRId64, ids.length ? "," : "", *id);
    sql_expand(&sql, query, (struct sql_value[]){{"recordings", text_string(&ids)}, {0}});
    sql.failed |= ids.failed;
    struct rows rows = rows_start(&views->stacks.selection->store, sql_string(&sql), err);
    text_deinit(&ids);
    text_deinit(&sql);
    return rows;
}

static bool append_recordings(const struct views *views, struct text *json, struct error *err)
{
    text_append_string(json, ",\n\"recordings\":[");
    struct rows rows = rows_of_recordings(views, recordings_sql, err);
    while (rows_next(&rows)) {
        text_format(json, "%s[%" PRId64 ",", rows.count > 1 ? "," : "", rows_integer(&rows, 0));
        json_append_string(json, rows_text(&rows, 1));
        text_format(json, ",%" PRId64 ",%" PRId64 "]", rows_integer(&rows, 2),
                    rows_integer(&rows, 3));
    }
    text_append_string(json, "]");
    return rows_finish(&rows);
}

static bool append_diagnostics(const struct views *views, struct text *json, struct error *err)
{
    enum {
        KIND,
        MESSAGE,
        SUBJECT,
        RECORDING,
        COUNT,
        IS_NEW_MESSAGE,
    };
    text_append_string(json, ",\n\"diagnostics\":[");
    struct rows rows = rows_of_recordings(views, page_missing_sql, err);
    while (rows_next(&rows)) {
        if (rows_integer(&rows, IS_NEW_MESSAGE)) {
            text_append_string(json, rows.count > 1 ? "]],\n[" : "[");
            json_append_string(json, rows_text(&rows, KIND));
            text_append_string(json, ",");
            json_append_string(json, rows_text(&rows, MESSAGE));
        }
        text_append_string(json, rows_integer(&rows, IS_NEW_MESSAGE) ? ",[[" : ",[");
        json_append_string(json, rows_text(&rows, SUBJECT));
        text_format(json, ",%" PRId64 ",%" PRId64 "]", rows_integer(&rows, RECORDING),
                    rows_integer(&rows, COUNT));
    }
    text_append_string(json, rows.count ? "]]]" : "]");
    return rows_finish(&rows);
}

bool pack_faults(const struct views *views, struct text *json, struct error *err)
{
    return append_recordings(views, json, err) && append_diagnostics(views, json, err);
}
