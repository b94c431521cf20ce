#include "store/contents.h"

#include "base/text.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

#include <inttypes.h>
#include <stdlib.h>

#define ANY(source) "EXISTS (SELECT 1 FROM " source ")"
#define RECORDED "coalesce(input_format, 'perf.data') = 'perf.data'"
#define NO_SAMPLES "NOT " ANY("samples WHERE id > 0")
#define WAITS_AS_SAMPLES           \
    "NOT " NO_SAMPLES " AND " ANY( \
        "selected_events JOIN event_info USING (id) WHERE samples > 0 AND " IS_PERFS_OFF_CPU)

static const struct {
    const char *condition, *lack;
} contents[] = {
    [STORE_SAMPLES] = {"NOT " NO_SAMPLES " OR NOT " ANY("function_totals"), NULL},
    [STORE_TIMES] = {NO_SAMPLES " OR " ANY("recordings WHERE first_time NOT NULL"),
                     "the samples have no times; record with --timestamp"},
    [STORE_THREADS] = {ANY("threads WHERE id > 0") " OR NOT " ANY("function_totals"),
                       "the samples do not say their thread; record with perf record"},
    [STORE_CPUS] = {NO_SAMPLES " OR " ANY("samples WHERE id > 0 AND cpu >= 0"),
                    "the samples do not say their CPU; record with --sample-cpu"},
    [STORE_WAITS] = {ANY("waits") " OR " WAITS_AS_SAMPLES,
                     "the recording does not tell when threads left a CPU and came back; record "
                     "with " RECORD_WAITS},
    [STORE_WAKERS] = {ANY("selected_events WHERE name GLOB 'sched:sched_wak[ie][nu][gp]*' "
                          "AND name NOT GLOB 'sched:sched_wakeup_new*' "
                          "UNION ALL SELECT 1 FROM waits WHERE ready_time NOT NULL"),
                      "the recording has no wake-ups; record with perf record -g "
                      "-e sched:sched_switch -e sched:sched_waking --switch-events"},
    [STORE_SPANS] = {ANY("spans"),
                     "has no spans; record with cprecord --syscalls or --trace FUNCTION, or with "
                     "perf record -g -e 'raw_syscalls:*' and no -F; info tells of events that "
                     "were not paired"},
    [STORE_LINES] = {ANY("recordings WHERE has_lines"),
                     "has no source lines; export the recording again with --lines"},
    [STORE_FILES] = {ANY("call_path_lines WHERE file NOT NULL"),
                     "has no source files; export the recording with --lines, from programs with "
                     "debug information"},
    [STORE_INSTRUCTIONS] = {ANY("recordings WHERE has_instructions"),
                            "has no instructions; export the recording again with --annotate"},
    [STORE_PROCESSES] = {ANY("recordings WHERE fingerprint NOT NULL"),
                         "a database of format 1 has no table of processes; export the recording "
                         "again, or use top --by process,pid"},
    [STORE_PIDS] = {ANY("threads WHERE id > 0 AND pid >= 0") " OR " ANY(
                        "recordings WHERE " RECORDED),
                    "the samples do not say their process"},
};

// What an imported profile may lack, and the field by which `perf script` prints it.
static const struct {
    const char *what, *field;
} of_imports[COUNT_OF(contents)] = {
    [STORE_TIMES] = {"times", "time"},
    [STORE_THREADS] = {"threads", "tid"},
    [STORE_CPUS] = {"CPUs", "cpu"},
    [STORE_LINES] = {"source lines", "srcline"},
    [STORE_FILES] = {"source files", "srcline"},
    [STORE_PIDS] = {"process ids", "pid"},
};

bool store_survey(struct store *store, struct error *err)
{
    struct store_has *has = &store->has;
    const struct {
        bool *answer;
        const char *condition;
    } questions[] = {
        {&has->samples, contents[STORE_SAMPLES].condition},
        {&has->times, contents[STORE_TIMES].condition},
        {&has->threads, contents[STORE_THREADS].condition},
        {&has->waits, contents[STORE_WAITS].condition},
        {&has->spans, contents[STORE_SPANS].condition},
        {&has->pids, contents[STORE_PIDS].condition},
        {&has->waits_as_samples, WAITS_AS_SAMPLES},
    };
    struct text sql = {0};
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        text_format(&sql, "%s %s", i ? "," : "SELECT", questions[i].condition);
    struct rows rows = rows_start(store, sql_string(&sql), err);
    text_deinit(&sql);
    for (int i = 0; (i || rows_next(&rows)) && i < (int)COUNT_OF(questions); i++)
        *questions[i].answer = rows_integer(&rows, i);
    return rows_finish(&rows);
}

// Advice on recording and exporting does not help one who has only imports. True if it is not so.
static bool check_not_imported(const struct store *store, enum store_content content,
                               const char *dashes, const char *who, struct error *err)
{
    struct rows rows = rows_start(store,
                                  "SELECT group_concat(DISTINCT input_format), "
                                  "max(input_format = 'perf script') FROM recordings "
                                  "WHERE NOT " ANY("recordings WHERE " RECORDED),
                                  err);
    if (rows_next(&rows) && *rows_text(&rows, 0)) {
        const char *what = of_imports[content].what, *field = of_imports[content].field;
        bool has_remedy = field && rows_integer(&rows, 1);
        rows.failed = !FAIL(
            err, ERROR_INPUT, "%s: %s%s needs %s, but this was imported from a profile (%s)%s%s%s",
            store->path, dashes, who, what ? what : "a perf.data file", rows_text(&rows, 0),
            what ? " that has none" : "", has_remedy ? "; print them with perf script -F +" : "",
            has_remedy ? field : "");
    }
    return rows_finish(&rows);
}

bool store_refuse(const struct store *store, enum store_content content, const char *dashes,
                  const char *who, struct error *err)
{
    if (content <= STORE_WAITS && !store->has.samples) // a pulled database never had threads
        return FAIL(err, ERROR_INPUT, "%s: %s%s needs single samples, and %s", store->path, dashes,
                    who,
                    store->has.threads
                        ? "the table `samples` was dropped or emptied; export the recording again"
                        : "a pulled database has only their sums; select with the options of "
                          "cpfleet pull, or use a recording's own database");
    return check_not_imported(store, content, dashes, who, err) &&
           FAIL(err, ERROR_INPUT, "%s: %s", store->path,
                content == STORE_WAITS && store->format == 1
                    ? "a database of format 1 has no waits; export the recording again"
                    : contents[content].lack);
}

bool store_require(const struct store *store, enum store_content content, const char *dashes,
                   const char *who, struct error *err)
{
    int64_t has_it = store->has.samples || content > STORE_WAITS;
    struct text sql = {0};
    text_format(&sql, "SELECT %s", contents[content].condition);
    bool ok =
        !has_it || content == STORE_SAMPLES || store_number(store, sql_string(&sql), &has_it, err);
    text_deinit(&sql);
    return ok && (has_it || store_refuse(store, content, dashes, who, err));
}

bool store_check_sum(const struct store *store, int64_t event_id, uint64_t samples, uint64_t period,
                     struct error *err)
{
    struct rows rows =
        rows_start(store, "SELECT samples, period FROM event_info WHERE id = ?", err);
    sqlite3_bind_int64(rows.statement, 1, event_id);
    bool is_known = rows_next(&rows);
    uint64_t stated[] = {is_known ? rows_integer(&rows, 0) : 0,
                         is_known ? rows_integer(&rows, 1) : 0};
    return rows_finish(&rows) &&
           ((samples == stated[0] && period == stated[1]) ||
            FAIL(err, ERROR_INPUT,
                 "%s: its table `samples` was edited or is damaged: event %" PRId64 " has %" PRIu64
                 " samples with a period of %" PRIu64 ", but event_info says %" PRIu64
                 " and %" PRIu64 "; export the recording again",
                 store->path, event_id, samples, period, stated[0], stated[1]));
}

struct sums {
    size_t count;
    uint64_t (*by_event)[2]; // samples and period; event 0 takes those of no known event
};

static bool add_sample(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    (void)id, (void)err;
    struct sums *sums = context;
    uint64_t *sum = sums->by_event[(uint64_t)cells[0] < sums->count ? cells[0] : 0];
    sum[0]++;
    sum[1] += cells[1];
    return true;
}

bool store_check_samples(const struct store *store, struct error *err)
{
    struct sums sums = {0};
    bool ok =
        store_id_bound(store, "selected_events", &sums.count, err) &&
        ((sums.by_event = calloc(sums.count, sizeof *sums.by_event)) || fail_no_memory(err)) &&
        table_read(store, "samples", (const char *[]){"evsel_id", "period", NULL}, add_sample,
                   &sums, err);
    for (size_t id = 0; ok && id < sums.count; id++)
        ok = store_check_sum(store, (int64_t)id, sums.by_event[id][0], sums.by_event[id][1], err);
    free(sums.by_event);
    return ok;
}

bool store_id_bound(const struct store *store, const char *table, size_t *bound, struct error *err)
{
    struct text sql = {0};
    text_format(&sql, "SELECT max(id) FROM %s", table);
    int64_t last, pages, page_size;
    bool ok = store_number(store, sql_string(&sql), &last, err) &&
              store_number(store, "PRAGMA page_count", &pages, err) &&
              store_number(store, "PRAGMA page_size", &page_size, err);
    text_deinit(&sql);
    *bound = (size_t)last + 1;
    return ok && ((uint64_t)last < min_u64(pages * page_size, INT32_MAX) ||
                  store_fail_damaged(store, "it has more ids than rows", err));
}

bool *store_idle_threads(const struct store *store, size_t *bound, struct error *err)
{
    if (!store_id_bound(store, "threads", bound, err))
        return NULL;
    bool *is_idle = calloc(*bound, sizeof *is_idle);
    if (!is_idle)
        return null_for_no_memory(err);
    struct rows rows = rows_start(store, IDLE_THREADS, err);
    while (rows_next(&rows))
        is_idle[rows_integer(&rows, 0)] = true;
    if (rows_finish(&rows))
        return is_idle;
    free(is_idle);
    return NULL;
}

bool store_check_tree(const struct store *store, struct error *err)
{
    int64_t is_tree;
    return store_number(store,
                        "SELECT count(*) = 0 OR (count(*) = max(id) AND min(CASE id "
                        "  WHEN 1 THEN parent_id IS 0 "
                        "  ELSE (parent_id BETWEEN 1 AND id - 1) IS TRUE END)) "
                        "FROM call_paths WHERE id > 0",
                        &is_tree, err) &&
           (is_tree || store_fail_damaged(store, "its call paths do not form a tree", err));
}
