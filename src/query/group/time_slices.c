#include "query/group/time_slices.h"

#include "base/embed.h"
#include "query/select/typed.h"
#include "store/sql_text.h"

#include <inttypes.h>

EMBED_FILE(slice_spans_sql, "sql/reports/parts/slice_spans.sql");

enum {
    SLICES_ON_A_SCREEN = 50,
    MILLISECOND = 1000000,
};

static struct rows read_table(const struct time_slices *slices, const struct selection *selection,
                              const char *query, struct error *err)
{
    struct text sql = {.failed = slices->tables.failed};
    text_format(&sql, "WITH %s%s %s", text_string(&selection->tables), text_string(&slices->tables),
                query);
    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    text_deinit(&sql);
    return rows;
}

static bool read_extents(struct time_slices *slices, const struct selection *selection,
                         struct error *err)
{
    size_t machine_count;
    if (!store_id_bound(&selection->store, "machines", &machine_count, err))
        return false;
    while (slices->extents.count < machine_count)
        if (!vector_push(&slices->extents, (struct interval){0, -1}))
            return fail_no_memory(err);
    struct rows rows =
        read_table(slices, selection, "SELECT origin, finish, machine_id FROM extents", err);
    while (rows_next(&rows))
        if ((uint64_t)rows_integer(&rows, 2) < machine_count)
            slices->extents.items[rows_integer(&rows, 2)] =
                (struct interval){rows_integer(&rows, 0), rows_integer(&rows, 1)};
    if (!rows_finish(&rows))
        return false;
    rows = read_table(slices, selection, "SELECT first, last FROM shown_extents ORDER BY 1", err);
    while (rows_next(&rows))
        if (!vector_push(&slices->shown,
                         (struct interval){rows_integer(&rows, 0), rows_integer(&rows, 1)}))
            rows.failed = !fail_no_memory(err);
    return rows_finish(&rows);
}

bool time_slices_init(struct time_slices *slices, const struct selection *selection,
                      struct error *err)
{
    const char *windows = selection_filter(selection, FILTER_TIME)
                              ? "windows"
                              : "(SELECT machine_id, origin AS first, 9e999 AS last FROM extents)";
    sql_expand(&slices->tables, slice_spans_sql, (struct sql_value[]){{"windows", windows}, {0}});
    return read_extents(slices, selection, err);
}

void time_slices_deinit(struct time_slices *slices)
{
    text_deinit(&slices->tables);
    vector_free(&slices->extents);
    vector_free(&slices->shown);
}

static uint64_t count_slices(const struct time_slices *slices, int64_t step)
{
    uint64_t count = 0, next = 0;
    vector_each (shown, &slices->shown) {
        uint64_t first = max_u64(next, shown->first / step),
                 end = (uint64_t)(shown->last / step) + 1;
        count += end > first ? end - first : 0;
        next = max_u64(next, end);
    }
    return count;
}

int64_t next_round_step(int64_t step)
{
    int64_t digit = step;
    while (digit >= 10)
        digit /= 10;
    return digit == 2 ? step / 2 * 5 : step * 2;
}

// Each window needs a slice, however long they are.
static int64_t shortest_round_step(const struct time_slices *slices, uint64_t most)
{
    int64_t step = MILLISECOND;
    while (count_slices(slices, step) > most && step < INT64_MAX / 5)
        step = next_round_step(step);
    return step;
}

bool time_slices_choose_step(struct time_slices *slices, const char *typed_step, struct error *err)
{
    const char *at = typed_step;
    if (!at)
        slices->step = shortest_round_step(slices, SLICES_ON_A_SCREEN);
    else if (!(take_duration(&at, &slices->step) && take_character(&at, '\0') && slices->step))
        return FAIL(err, ERROR_USAGE,
                    "--step needs a length of time, as in 100ms, 2s or 1min; not '%s'", typed_step);
    slices->count = max_u64(1, count_slices(slices, slices->step));
    return slices->count <= MOST_SLICES ||
           FAIL(err, ERROR_USAGE,
                "that --step makes %" PRIu64 " slices, and the most is %d; use --step %" PRId64
                "ms, or choose a part with --time",
                slices->count, MOST_SLICES, shortest_round_step(slices, MOST_SLICES) / MILLISECOND);
}

bool time_slices_place(const struct time_slices *slices, const struct item *item, uint64_t *start,
                       uint64_t *length)
{
    if ((uint64_t)item->machine_id >= slices->extents.count)
        return false;
    struct interval extent = slices->extents.items[item->machine_id];
    uint64_t duration = item->duration > 0 ? item->duration : 0, end = item->time + duration;
    if (item->time < 0 || item->time > extent.last || end < (uint64_t)extent.first + (duration > 0))
        return false;
    *start = max_u64(item->time, extent.first) - extent.first;
    *length = min_u64(end, extent.last) - extent.first - *start;
    return true;
}

size_t cut_into_slices(uint64_t start, uint64_t length, uint64_t step, struct slice_run runs[3])
{
    uint64_t slice = start / step, head = min_u64(length, (slice + 1) * step - start);
    runs[0] = (struct slice_run){slice, 1, head};
    if (head == length)
        return 1;
    uint64_t whole = (length - head) / step, tail = (length - head) % step;
    size_t count = 1;
    if (whole)
        runs[count++] = (struct slice_run){slice + 1, whole, step};
    if (tail)
        runs[count++] = (struct slice_run){slice + 1 + whole, 1, tail};
    return count;
}
