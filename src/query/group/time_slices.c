#include "query/group/time_slices.h"

#include "base/embed.h"
#include "query/select/typed.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>

EMBED_FILE(slice_spans_sql, "sql/reports/parts/slice_spans.sql");

enum {
    SLICES_ON_A_SCREEN = 50,
    MILLISECOND = 1000000,
};

struct shown_spans {
    VECTOR(struct span) list; // by their starts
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

static bool read_spans(struct time_slices *slices, const struct selection *selection,
                       struct error *err)
{
    const struct store *store = &selection->store;
    if (!store_id_bound(store, "machines", &slices->machine_count, err))
        return false;
    if (!(slices->spans = malloc(slices->machine_count * sizeof *slices->spans)))
        return fail_no_memory(err);
    for (size_t i = 0; i < slices->machine_count; i++)
        slices->spans[i] = (struct span){0, -1};
    struct rows rows =
        read_table(slices, selection, "SELECT machine_id, origin, finish FROM extents", err);
    while (rows_next(&rows)) {
        uint64_t id = rows_integer(&rows, 0);
        if (id < slices->machine_count)
            slices->spans[id] = (struct span){rows_integer(&rows, 1), rows_integer(&rows, 2)};
    }
    return rows_finish(&rows) &&
           (rows.count || store_require(store, STORE_TIMES, "", "timeline", err));
}

static uint64_t count_slices(const struct shown_spans *shown, int64_t step)
{
    uint64_t count = 0, next = 0;
    vector_each (span, &shown->list) {
        uint64_t first = max_u64(next, span->first / step), end = (uint64_t)(span->last / step) + 1;
        count += end > first ? end - first : 0;
        next = max_u64(next, end);
    }
    return count;
}

// The shortest of 1, 2, 5, 10... milliseconds. Each window needs a slice, however long they are.
static int64_t round_step(const struct shown_spans *shown, uint64_t most)
{
    int64_t step = MILLISECOND;
    for (int i = 0; count_slices(shown, step) > most && step < INT64_MAX / 5; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static bool choose_step(struct time_slices *slices, const struct selection *selection,
                        struct error *err)
{
    struct shown_spans shown = {0};
    struct rows rows =
        read_table(slices, selection, "SELECT first, last FROM shown_spans ORDER BY first", err);
    while (rows_next(&rows))
        if (!vector_push(&shown.list,
                         (struct span){rows_integer(&rows, 0), rows_integer(&rows, 1)}))
            rows.failed = !fail_no_memory(err);
    if (!slices->step)
        slices->step = round_step(&shown, SLICES_ON_A_SCREEN);
    uint64_t count = slices->count = max_u64(1, count_slices(&shown, slices->step));
    bool ok = rows_finish(&rows) &&
              (count <= MOST_SLICES ||
               FAIL(err, ERROR_USAGE,
                    "that --step makes %" PRIu64 " slices, and the most is %d; use --step %" PRId64
                    "ms, or choose a part with --time",
                    count, MOST_SLICES, round_step(&shown, MOST_SLICES) / MILLISECOND));
    vector_free(&shown.list);
    return ok;
}

bool time_slices_init(struct time_slices *slices, const struct selection *selection,
                      const struct selection *waits, const char *typed_step, struct error *err)
{
    const char *at = typed_step;
    if (at && !(take_duration(&at, &slices->step) && take_character(&at, '\0') && slices->step))
        return FAIL(err, ERROR_USAGE,
                    "--step needs a length of time, as in 100ms, 2s or 1min; not '%s'", typed_step);
    const char *windows = selection_filter(selection, FILTER_TIME)
                              ? "windows"
                              : "(SELECT machine_id, origin AS first, 9e999 AS last FROM extents)";
    sql_expand(&slices->tables, slice_spans_sql,
               (struct sql_value[]){{"starts", weighing_spans(selection)},
                                    {"ends", weighing_spans(waits ? waits : selection)},
                                    {"windows", windows},
                                    {0}});
    return read_spans(slices, selection, err) && choose_step(slices, selection, err);
}

void time_slices_deinit(struct time_slices *slices)
{
    text_deinit(&slices->tables);
    free(slices->spans);
}
