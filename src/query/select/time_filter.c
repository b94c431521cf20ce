// --time: its ranges become the table `windows`, and a condition on an item's time.
#include "query/select/filter.h"

#include "query/select/time_ranges.h"
#include "store/sql_text.h"

#include <inttypes.h>

typedef VECTOR(struct interval) intervals;

struct windows {
    struct selection *selection;
    struct time_ranges ranges, narrower; // the second is one side's of a comparison, or empty
    intervals own, first;                // of the recording at hand, and of the first
    bool differ;                         // between recordings
    bool is_ambiguous;                   // a recording has a typed time twice
    size_t timed, unclocked;             // recordings
    struct text rows;
};

// Leaves them in order and disjoint, so that a wait is clipped to each at most once.
static bool apply_ranges(const struct time_ranges *ranges, const struct recording_clock *recording,
                         intervals *windows, bool *is_ambiguous, struct error *err)
{
    size_t count = ranges->list.count;
    if (!vector_reserve(windows, count))
        return fail_no_memory(err);
    struct interval *own = windows->items;
    for (size_t i = 0; i < count; i++)
        if (!time_ranges_apply(ranges, i, recording, &own[i], is_ambiguous, err))
            return false;
    windows->count = merge_intervals(own, count);
    return true;
}

static bool narrow(struct windows *windows, const struct recording_clock *recording,
                   struct error *err)
{
    intervals own = windows->own, other = {0};
    windows->own = (intervals){0};
    bool ok = apply_ranges(&windows->narrower, recording, &other, &windows->is_ambiguous, err);
    for (size_t i = 0, j = 0; ok && i < own.count && j < other.count;) {
        struct interval a = own.items[i], b = other.items[j];
        struct interval both = {a.first > b.first ? a.first : b.first,
                                a.last < b.last ? a.last : b.last};
        ok = both.first > both.last || vector_push(&windows->own, both) || fail_no_memory(err);
        *(a.last < b.last ? &i : &j) += 1;
    }
    vector_free(&own);
    vector_free(&other);
    return ok;
}

static bool add_recording(struct windows *windows, const struct rows *row)
{
    struct recording_clock recording = {
        {rows_integer(row, 1), rows_integer(row, 2)}, rows_integer(row, 3), rows_integer(row, 4)};
    windows->timed++;
    if (!recording.has_wall_clock &&
        (time_ranges_need_wall_clock(&windows->ranges, &recording) ||
         time_ranges_need_wall_clock(&windows->narrower, &recording))) {
        windows->unclocked++;
        windows->differ = true;
        return true;
    }
    if (!apply_ranges(&windows->ranges, &recording, &windows->own, &windows->is_ambiguous,
                      row->err) ||
        (windows->narrower.list.count && !narrow(windows, &recording, row->err)))
        return false;
    size_t count = windows->own.count;
    text_format(&windows->rows, ", (%" PRId64 ", '[", rows_integer(row, 0));
    vector_each (window, &windows->own) {
        text_format(&windows->rows, "%s[%" PRId64 ",%" PRId64 "]",
                    window == windows->own.items ? "" : ",", window->first, window->last);
        windows->selection->times_miss_recordings &=
            window->first > recording.span.last || window->last < recording.span.first;
        if (windows->timed == 1 && !vector_push(&windows->first, *window))
            return fail_no_memory(row->err);
    }
    text_append_string(&windows->rows, "]')");
    windows->differ |=
        count != windows->first.count || (count && memcmp(windows->own.items, windows->first.items,
                                                          count * sizeof *windows->own.items) != 0);
    return true;
}

static bool add_recordings(struct windows *windows, struct error *err)
{
    const struct store *store = &windows->selection->store;
    struct rows rows = rows_start(
        store,
        "SELECT id, max(0, start_time), max(0, end_time), wall_clock_offset IS NOT NULL, "
        "wall_clock_offset FROM recordings WHERE start_time IS NOT NULL",
        err);
    while (rows_next(&rows))
        rows.failed = !add_recording(windows, &rows);
    if (!rows_finish(&rows) ||
        (!windows->timed && !store_require(store, STORE_TIMES, "--", "time", err)))
        return false;
    if (windows->unclocked && windows->unclocked == windows->timed)
        return FAIL(err, ERROR_INPUT,
                    "%s: the recording does not tell the wall clock; record with perf record -k "
                    "mono, or count from its start, as in --time +2s,+3s",
                    store->path);
    if (windows->unclocked)
        selection_remark(windows->selection,
                         "--time leaves out %zu of %zu recordings, which do not tell the wall "
                         "clock; record with perf record -k mono",
                         windows->unclocked, windows->timed);
    if (windows->is_ambiguous)
        selection_remark(windows->selection,
                         "the clocks were set back, so the recording has that time twice; --time "
                         "takes the first, unless you add the zone, as in 01:30-05:00");
    return true;
}

bool add_time_filter(struct selection *selection, const char *value, struct text *condition,
                     struct error *err)
{
    // There is one table of windows, so the first filter stands for a second too.
    const char *second = NULL;
    for (const struct filter *filter = selection->options.filters; filter->value; filter++)
        if (filter->kind == FILTER_TIME && filter->value != value)
            second = filter->value;
    if (value != selection_filter(selection, FILTER_TIME)) {
        text_append_string(condition, "1");
        return true;
    }
    struct windows windows = {.selection = selection};
    selection->times_miss_recordings = true;
    bool ok = time_ranges_parse(&windows.ranges, value, err) &&
              (!second || time_ranges_parse(&windows.narrower, second, err)) &&
              add_recordings(&windows, err);
    // One row for each recording: SQLite takes a VALUES of over 32,767 rows for a tiny table, and
    // then scans it for every item.
    text_format(
        &selection->tables,
        "windows (machine_id, first, last) AS MATERIALIZED (\n"
        "    SELECT machine_info.id, json_extract(value, '$[0]'), json_extract(value, '$[1]')\n"
        "    FROM (VALUES (NULL, '[]')%s)\n"
        "    JOIN machine_info ON recording_id = column1 CROSS JOIN json_each(column2)),\n",
        text_string(&windows.rows));
    selection->tables.failed |= windows.rows.failed;
    if (windows.differ)
        text_append_string(condition, "EXISTS (SELECT 1 FROM windows WHERE windows.machine_id = "
                                      "items.machine_id AND time BETWEEN first AND last)");
    else
        append_in_ranges(condition, "time", windows.first.items, windows.first.count);
    time_ranges_deinit(&windows.ranges);
    time_ranges_deinit(&windows.narrower);
    vector_free(&windows.own);
    vector_free(&windows.first);
    text_deinit(&windows.rows);
    return ok;
}
