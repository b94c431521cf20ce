// Times are counted in sixteenths of a tick, so that the window is one that SQL can say too.
#include "query/select/timing/elapsed.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"
#include "base/embed.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

EMBED_FILE(elapsed_items_sql, "sql/reports/parts/elapsed_items.sql");

enum {
    SLOTS_IN_A_TICK = 16,
    TICKS_IN_A_WINDOW = 5,
    HALF_WINDOW = SLOTS_IN_A_TICK * TICKS_IN_A_WINDOW / 2,
};

struct elapsed {
    char function[32];
    int64_t *weights; // by the sample's id, plus 1; 0 for a sample that is no item
    size_t sample_count;
    bool counts_time;
    struct text ticks; // for a VALUES: each machine and its tick, after a comma
};

struct run {
    uint64_t time, period;
    uint64_t ran; // at first, the time since its thread's last sample; UINT64_MAX if it has none
    uint32_t id, thread, machine;
};

struct counter {
    const struct selection *selection;
    struct elapsed *elapsed;
    VECTOR(struct run) runs;
    struct sort_pair *order; // of the runs, by machine and then time
    size_t thread_count;
    bool *is_idle;
    uint64_t *last_times; // plus 1
};

static bool keep_run(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    struct counter *counter = context;
    uint64_t thread = cells[1];
    if (cells[0] != counter->selection->event_id || cells[3] < 0)
        return true;
    if (thread >= counter->thread_count || (uint64_t)id >= counter->elapsed->sample_count)
        return store_fail_damaged(&counter->selection->store, "a thread is missing", err);
    return counter->is_idle[thread] ||
           vector_push(&counter->runs, (struct run){cells[3], cells[4], UINT64_MAX, (uint32_t)id,
                                                    (uint32_t)thread, (uint32_t)cells[2]}) ||
           fail_no_memory(err);
}

static struct run *run_at(const struct counter *counter, size_t position)
{
    return &counter->runs.items[counter->order[position].value];
}

// This and the next three give false, or 0, when memory runs out.
static bool sort_runs(struct counter *counter)
{
    size_t count = counter->runs.count;
    struct sort_pair *order = counter->order = allocate_array(count + 1, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct sort_pair){counter->runs.items[i].time, i};
    if (!order || !sort_pairs(order, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct run *run = run_at(counter, i);
        uint64_t *last_time = &counter->last_times[run->thread];
        if (*last_time)
            run->ran = run->time + 1 - *last_time;
        *last_time = run->time + 1;
        order[i].key = run->machine;
    }
    return sort_pairs(order, count);
}

static uint64_t find_tick(const struct counter *counter, size_t first, size_t end)
{
    struct sort_pair *lengths = allocate_array(end - first, sizeof *lengths);
    size_t count = 0;
    for (size_t i = first; lengths && i < end; i++) {
        const struct run *run = run_at(counter, i);
        lengths[count].key = counter->elapsed->counts_time ? run->period : run->ran;
        count += lengths[count].key <= INT64_MAX / TICKS_IN_A_WINDOW;
    }
    uint64_t tick = lengths && sort_pairs(lengths, count)
                        ? max_u64(SLOTS_IN_A_TICK, count ? lengths[count / 2].key : 0)
                        : 0;
    free(lengths);
    return tick;
}

static bool weigh_machine(const struct counter *counter, size_t first, size_t end)
{
    struct elapsed *elapsed = counter->elapsed;
    uint64_t tick = find_tick(counter, first, end), window = TICKS_IN_A_WINDOW * tick, ran = 0;
    if (!tick)
        return false;
    text_format(&elapsed->ticks, ", (%" PRIu32 ", %" PRIu64 ")", run_at(counter, first)->machine,
                tick);
    struct sort_pair *slots = counter->order;
    for (size_t i = first; i < end; i++) {
        struct run *run = run_at(counter, i);
        run->ran = elapsed->counts_time ? run->period : min_u64(run->ran, tick);
        slots[i].key = run->time / (tick / SLOTS_IN_A_TICK);
    }
    for (size_t i = first, low = first, high = first; i < end; i++) {
        for (; high < end && slots[high].key < slots[i].key + HALF_WINDOW; high++)
            ran += run_at(counter, high)->ran;
        for (; slots[low].key + HALF_WINDOW < slots[i].key; low++)
            ran -= run_at(counter, low)->ran;
        const struct run *run = run_at(counter, i);
        uint64_t weight =
            ran > window ? (uint64_t)llround((double)run->period * (double)window / (double)ran)
                         : run->period;
        elapsed->weights[run->id] = (int64_t)(weight + 1);
    }
    return !elapsed->ticks.failed;
}

static bool weigh_runs(struct counter *counter)
{
    if (!sort_runs(counter))
        return false;
    for (size_t first = 0, end = 0; first < counter->runs.count; first = end) {
        while (end < counter->runs.count && counter->order[end].key == counter->order[first].key)
            end++;
        if (!weigh_machine(counter, first, end))
            return false;
    }
    return true;
}

static bool weigh_samples(const struct selection *selection, struct error *err)
{
    static const char *const columns[] = {"evsel_id", "thread_id", "machine_id",
                                          "time",     "period",    NULL};
    const struct store *store = &selection->store;
    struct elapsed *elapsed = selection->elapsed;
    struct counter counter = {.selection = selection, .elapsed = elapsed};
    bool ok = store_id_bound(store, "samples", &elapsed->sample_count, err) &&
              (counter.is_idle = store_idle_threads(store, &counter.thread_count, err)) &&
              (((elapsed->weights = allocate_array(elapsed->sample_count, sizeof(int64_t))) &&
                (counter.last_times = calloc(counter.thread_count, sizeof(uint64_t)))) ||
               fail_no_memory(err)) &&
              table_read(store, "samples", columns, keep_run, &counter, err) &&
              (weigh_runs(&counter) || fail_no_memory(err));
    vector_free(&counter.runs);
    free(counter.order);
    free(counter.is_idle);
    free(counter.last_times);
    return ok;
}

bool elapsed_counts_time(const struct elapsed *elapsed)
{
    return elapsed->counts_time;
}

int64_t elapsed_weight(const struct elapsed *elapsed, uint64_t sample_id)
{
    return sample_id < elapsed->sample_count ? (int64_t)((uint64_t)elapsed->weights[sample_id] - 1)
                                             : -1;
}

static void weigh_in_sql(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    sqlite3_result_int64(
        context, elapsed_weight(sqlite3_user_data(context), sqlite3_value_int64(values[0])));
}

static void free_elapsed(void *data)
{
    struct elapsed *elapsed = data;
    free(elapsed->weights);
    text_deinit(&elapsed->ticks);
    free(elapsed);
}

bool elapsed_prepare(struct selection *selection, struct error *err)
{
    const struct store *store = &selection->store;
    struct text sql = {0};
    int64_t counts_time;
    selection_expand(selection, "SELECT unit = 'nanoseconds' FROM event_info WHERE id = {event}",
                     &sql);
    bool ok = store_number(store, sql_string(&sql), &counts_time, err);
    text_deinit(&sql);
    if (!ok)
        return false;
    struct elapsed *elapsed = calloc(1, sizeof *elapsed);
    if (!elapsed)
        return fail_no_memory(err);
    elapsed->counts_time = counts_time;
    snprintf(elapsed->function, sizeof elapsed->function, "elapsed_%p", (void *)elapsed);
    if (sqlite3_create_function_v2(store->db, elapsed->function, 1, SQLITE_UTF8, elapsed,
                                   weigh_in_sql, NULL, NULL, free_elapsed))
        return fail_no_memory(err);
    selection->elapsed = elapsed;
    selection->needs_single_items = true;
    return weigh_samples(selection, err);
}

void append_elapsed_items(const struct selection *selection, struct text *sql)
{
    const struct elapsed *elapsed = selection->elapsed;
    char event[24];
    snprintf(event, sizeof event, "%" PRId64, selection->event_id);
    sql_expand(sql,
               selection->options.is_printed
                   ? elapsed_items_sql
                   : "items AS NOT MATERIALIZED (SELECT id, machine_id, thread_id, comm_id, cpu, "
                     "time, 0 AS duration, NULL AS state, call_path_id, symbol_id, sym_offset, "
                     "1 AS samples, {function}(id) AS period FROM samples "
                     "WHERE evsel_id = {event} AND {function}(id) >= 0)",
               (struct sql_value[]){{"event", event},
                                    {"function", elapsed->function},
                                    {"ticks", text_string(&elapsed->ticks)},
                                    {"counts_time", elapsed->counts_time ? "TRUE" : "FALSE"},
                                    {0}});
}
