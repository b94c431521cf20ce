#include "query/group/series.h"

#include "query/select/weighing.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

#include <inttypes.h>

enum {
    PATH_COLUMN,
    SYMBOL_COLUMN,
    SAMPLES_COLUMN,
    PERIOD_COLUMN,
    FIRST_FIELD_COLUMN,
};

enum {
    BATCH_SIZE = 256,
};

// A span of time in which a thread kept its name.
struct name_span {
    int64_t first, last;
};

struct scan {
    struct series *series;
    const struct selection *selection;
    struct error *err;
    unsigned reads;                // by the keys
    int columns[ITEM_FIELD_COUNT]; // of each field in the query; 0 if it is not there

    struct key_values values[2 * MOST_KEYS];
    struct tuple_table inputs;  // the fields that the keys read
    VECTOR(uint32_t) series_of; // by the input's number, less one
    uint64_t last_input[ITEM_FIELD_COUNT];
    uint32_t last_series;

    struct name_span *spans; // by thread id: the one that was last needed
    size_t thread_count;
    struct rows span_query;

    item_visitor *visit;
    void *context;
    struct item batch[BATCH_SIZE];
    size_t batched;
};

static int position_of(const struct series *series, const char *key)
{
    int at = (int)series->values.width;
    while (--at >= 0 && strcmp(series->keys[at]->name, key) != 0)
        continue;
    return at;
}

void series_add_keys(struct series *series, const struct key_list *keys)
{
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++)
        if (key->reads && position_of(series, key->name) < 0)
            series->keys[series->values.width++] = key;
}

const char *series_value(const struct series *series, uint32_t number, const char *key)
{
    int at = position_of(series, key);
    return at < 0 ? NULL : text_of_word(tuple_at(&series->values, number)[at]);
}

void series_deinit(struct series *series)
{
    tuple_table_deinit(&series->values);
    string_pool_deinit(&series->texts);
}

static bool prepare_spans(struct scan *scan)
{
    const struct store *store = &scan->selection->store;
    if (!store_id_bound(store, "threads", &scan->thread_count, scan->err))
        return false;
    scan->span_query = rows_start(store,
                                  "SELECT (SELECT coalesce(max(0, max(c_time)), -2) FROM comms "
                                  "WHERE c_thread_id = ?1 AND c_time <= ?2), "
                                  "       (SELECT coalesce(min(c_time) - 1, 9e999) FROM comms "
                                  "WHERE c_thread_id = ?1 AND c_time > ?2)",
                                  scan->err);
    return !scan->span_query.failed &&
           ((scan->spans = calloc(scan->thread_count, sizeof *scan->spans)) ||
            fail_no_memory(scan->err));
}

// Moves the time back to when the thread got the name that it had then, so that inputs recur.
static bool round_time(struct scan *scan, uint64_t *fields)
{
    if (fields[ITEM_THREAD] >= scan->thread_count)
        return store_fail_damaged(&scan->selection->store, "a thread is missing", scan->err);
    int64_t time = (int64_t)fields[ITEM_TIME] == -1 ? INT64_MAX : (int64_t)fields[ITEM_TIME];
    struct name_span *span = &scan->spans[fields[ITEM_THREAD]];
    if (time < span->first || time > span->last) {
        struct rows *query = &scan->span_query;
        sqlite3_reset(query->statement);
        sqlite3_bind_int64(query->statement, 1, (int64_t)fields[ITEM_THREAD]);
        sqlite3_bind_int64(query->statement, 2, time);
        if (!rows_next(query))
            return false;
        *span = (struct name_span){rows_integer(query, 0), rows_integer(query, 1)};
    }
    fields[ITEM_TIME] = span->first;
    return true;
}

static bool add_series_of(struct scan *scan, const uint64_t *input)
{
    uint64_t tuple[COUNT_OF(scan->values)];
    for (size_t i = 0; i < scan->series->values.width; i++) {
        const char *value;
        if (!key_value_of_item(&scan->values[i], input, &value, scan->err))
            return false;
        tuple[i] = word_of_text(value);
    }
    uint32_t number = tuple_number(&scan->series->values, tuple);
    return (number && vector_push(&scan->series_of, number)) || fail_no_memory(scan->err);
}

// 0 on failure. Fields that no key reads must be 0.
static uint32_t find_series(struct scan *scan, uint64_t *input)
{
    if (scan->spans && !round_time(scan, input))
        return 0;
    if (scan->last_series && memcmp(input, scan->last_input, sizeof scan->last_input) == 0)
        return scan->last_series;

    uint32_t number = tuple_number(&scan->inputs, input);
    if (!number)
        return fail_no_memory(scan->err);
    if (number > scan->series_of.count && !add_series_of(scan, input))
        return 0;
    memcpy(scan->last_input, input, sizeof scan->last_input);
    return scan->last_series = scan->series_of.items[number - 1];
}

static uint32_t series_of_row(struct scan *scan, const struct rows *row)
{
    uint64_t input[ITEM_FIELD_COUNT] = {0};
    for (enum item_field field = 0; field < ITEM_STATE; field++)
        if (scan->reads >> field & 1)
            input[field] = rows_integer(row, scan->columns[field]);
    const char *state = scan->columns[ITEM_STATE] ? rows_text(row, scan->columns[ITEM_STATE]) : "";
    if (*state &&
        !(input[ITEM_STATE] = word_of_text(string_pool_intern(&scan->series->texts, state))))
        return fail_no_memory(scan->err);
    return find_series(scan, input);
}

static bool visit_batch(struct scan *scan)
{
    size_t count = scan->batched;
    scan->batched = 0;
    if (scan->series->prefetch)
        scan->series->prefetch(scan->context, scan->batch, count);
    for (size_t i = 0; i < count; i++)
        if (!scan->visit(scan->context, &scan->batch[i], scan->err))
            return false;
    return true;
}

// Takes the batch's next item, which has been filled.
static bool add_item(struct scan *scan)
{
    return scan->batch[scan->batched++].series && (scan->batched < BATCH_SIZE || visit_batch(scan));
}

// The first are in the order of `enum item_field`.
static const char *const sample_columns[] = {
    "machine_id",   "thread_id", "comm_id",    "cpu",    "time", "evsel_id",
    "call_path_id", "symbol_id", "sym_offset", "period", NULL};

static bool add_sample(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    enum {
        EVENT = ITEM_STATE,
        PATH,
        SYMBOL,
        OFFSET,
        PERIOD
    };
    (void)id, (void)err;
    struct scan *scan = context;
    if (cells[EVENT] != scan->selection->event_id)
        return true;
    uint64_t input[ITEM_FIELD_COUNT] = {0}, changes = !scan->last_series;
    for (unsigned left = scan->reads & ~(1U << ITEM_STATE); left; left &= left - 1) {
        int field = __builtin_ctz(left);
        changes |= (input[field] = cells[field]) ^ scan->last_input[field];
    }
    bool with_places = scan->series->with_places;
    scan->batch[scan->batched] =
        (struct item){.path = cells[PATH],
                      .symbol_id = cells[PATH] && !with_places ? 0 : cells[SYMBOL],
                      .sym_offset = with_places ? cells[OFFSET] : 0,
                      .cost = {1, cells[PERIOD]},
                      .series = changes ? find_series(scan, input) : scan->last_series,
                      .machine_id = cells[ITEM_MACHINE],
                      .thread_id = cells[ITEM_THREAD],
                      .time = cells[ITEM_TIME]};
    return add_item(scan);
}

// Each column costs time for every item, so only those that are needed are asked for.
static struct rows start_items(struct scan *scan, bool with_times, int64_t last_read)
{
    static const char *const names[ITEM_FIELD_COUNT] = {"machine_id", "thread_id", "comm_id",
                                                        "cpu",        "time",      "state"};
    unsigned fields =
        scan->reads | (with_times ? 1U << ITEM_MACHINE | 1U << ITEM_THREAD | 1U << ITEM_TIME : 0);
    struct text sql = {0};
    text_append_string(&sql, "SELECT call_path_id, symbol_id, samples, period");
    for (int field = 0, column = FIRST_FIELD_COLUMN; field < ITEM_FIELD_COUNT; field++) {
        if (fields >> field & 1) {
            text_format(&sql, ", %s", names[field]);
            scan->columns[field] = column++;
        }
    }
    bool with_places = scan->series->with_places;
    text_format(&sql, "%s%s FROM selected", with_places ? ", sym_offset" : "",
                with_times ? ", duration" : "");
    if (last_read)
        text_format(&sql, " WHERE id > %" PRId64, last_read);
    const struct selection *selection = scan->selection;
    struct rows rows = selection_rows(
        selection,
        text_string(fields || with_places ? &selection->items : &selection->summed_items),
        sql_string(&sql), scan->err);
    text_deinit(&sql);
    return rows;
}

static bool visit_items(struct scan *scan, bool with_times)
{
    const struct selection *selection = scan->selection;
    bool reads_every_sample = !weighs_time(selection) && !selection->condition.length &&
                              (scan->reads || with_times || scan->series->with_places);
    int64_t last_read = 0;
    if (reads_every_sample && !table_pages_read(&selection->store, "samples", sample_columns,
                                                add_sample, scan, &last_read, scan->err))
        return false;
    int64_t last_id = INT64_MAX;
    if (last_read &&
        !store_number(&selection->store, "SELECT max(id) FROM samples", &last_id, scan->err))
        return false;
    if (last_read == last_id)
        return visit_batch(scan);
    struct rows rows = start_items(scan, with_times, last_read);
    int last_column = sqlite3_column_count(rows.statement) - 1;
    while (rows_next(&rows)) {
        struct item item = {
            .path = rows_integer(&rows, PATH_COLUMN),
            .cost = {rows_integer(&rows, SAMPLES_COLUMN), rows_integer(&rows, PERIOD_COLUMN)},
            .series = series_of_row(scan, &rows)};
        if (scan->series->with_places)
            item.sym_offset = rows_integer(&rows, last_column - with_times);
        if (!item.path || scan->series->with_places)
            item.symbol_id = rows_integer(&rows, SYMBOL_COLUMN);
        if (with_times) {
            item.machine_id = rows_integer(&rows, scan->columns[ITEM_MACHINE]);
            item.thread_id = rows_integer(&rows, scan->columns[ITEM_THREAD]);
            item.time = rows_integer(&rows, scan->columns[ITEM_TIME]);
            item.duration = rows_integer(&rows, last_column);
        }
        scan->batch[scan->batched] = item;
        rows.failed = !add_item(scan);
    }
    return rows_finish(&rows) && visit_batch(scan);
}

bool series_scan(struct series *series, const struct selection *selection, bool with_times,
                 item_visitor *visit, void *context, struct error *err)
{
    struct scan scan = {.series = series,
                        .selection = selection,
                        .err = err,
                        .inputs.width = ITEM_FIELD_COUNT,
                        .visit = visit,
                        .context = context};
    for (size_t i = 0; i < series->values.width; i++) {
        scan.values[i] = (struct key_values){
            .selection = selection, .key = series->keys[i], .texts = &series->texts};
        scan.reads |= series->keys[i]->reads;
    }
    bool needs_items = scan.reads || with_times || series->with_places;
    bool ok =
        (!needs_items || store_require(&selection->store, STORE_SAMPLES, "", "this report", err)) &&
        (!(scan.reads >> ITEM_TIME & 1) || prepare_spans(&scan)) && visit_items(&scan, with_times);
    for (size_t i = 0; i < series->values.width; i++)
        key_values_deinit(&scan.values[i]);
    tuple_table_deinit(&scan.inputs);
    vector_free(&scan.series_of);
    free(scan.spans);
    sqlite3_finalize(scan.span_query.statement);
    return ok;
}
