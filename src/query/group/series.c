#include "query/group/series.h"

#include "query/select/timing/during.h"
#include "query/select/timing/elapsed.h"
#include "query/select/timing/span_items.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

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
    unsigned reads; // by the keys
    // Each column costs time for every item, so only those that are needed are asked for.
    enum item_field wanted[ITEM_FIELD_COUNT];
    size_t wanted_count;
    uint64_t fields[ITEM_FIELD_COUNT]; // of the item at hand
    uint32_t span_id;
    struct cost whole; // of the event, where its pages are read

    struct key_values values[2 * MOST_KEYS];
    struct tuple_table inputs;  // the fields that the keys read
    VECTOR(uint32_t) series_of; // by the input's number, less one
    uint64_t last_input[KEYED_FIELD_COUNT];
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

// 0 on failure.
static uint32_t evaluate_keys(struct scan *scan, const uint64_t *input)
{
    uint64_t tuple[COUNT_OF(scan->values)];
    for (size_t i = 0; i < scan->series->values.width; i++) {
        const char *value;
        if (!key_value_of_item(&scan->values[i], input, &value, scan->err))
            return 0;
        tuple[i] = word_of_text(value);
    }
    uint32_t number = tuple_number(&scan->series->values, tuple);
    return number ? number : fail_no_memory(scan->err);
}

// 0 on failure. Fields that no key reads must be 0.
static uint32_t find_series(struct scan *scan, uint64_t *input)
{
    if (scan->spans && !round_time(scan, input))
        return 0;
    if (scan->reads & READS(ITEM_ID)) // no input recurs
        return evaluate_keys(scan, input);
    if (scan->last_series && memcmp(input, scan->last_input, sizeof scan->last_input) == 0)
        return scan->last_series;

    uint32_t number = tuple_number(&scan->inputs, input);
    if (!number)
        return fail_no_memory(scan->err);
    if (number > scan->series_of.count) {
        uint32_t series = evaluate_keys(scan, input);
        if (!series || !(vector_push(&scan->series_of, series) || fail_no_memory(scan->err)))
            return 0;
    }
    memcpy(scan->last_input, input, sizeof scan->last_input);
    return scan->last_series = scan->series_of.items[number - 1];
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

static inline bool add_item(struct scan *scan)
{
    const uint64_t *fields = scan->fields;
    uint64_t input[KEYED_FIELD_COUNT] = {0}, changes = !scan->last_series;
    for (unsigned left = scan->reads; left; left &= left - 1) {
        int field = __builtin_ctz(left);
        changes |= (input[field] = fields[field]) ^ scan->last_input[field];
    }
    struct item *item = &scan->batch[scan->batched++];
    *item = (struct item){
        .path = fields[ITEM_PATH],
        .symbol_id = fields[ITEM_PATH] && !scan->series->with_places ? 0 : fields[ITEM_SYMBOL],
        .sym_offset = fields[ITEM_OFFSET],
        .cost = {fields[ITEM_SAMPLES], fields[ITEM_PERIOD]},
        .series = changes ? find_series(scan, input) : scan->last_series,
        .span_id = scan->span_id,
        .machine_id = (int64_t)fields[ITEM_MACHINE],
        .thread_id = (int64_t)fields[ITEM_THREAD],
        .time = (int64_t)fields[ITEM_TIME],
        .duration = (int64_t)fields[ITEM_DURATION],
    };
    return item->series && (scan->batched < BATCH_SIZE || visit_batch(scan));
}

// The event follows the wanted fields.
static bool add_sample(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    (void)err;
    struct scan *scan = context;
    size_t count = scan->wanted_count;
    if (cells[count] != scan->selection->event_id)
        return true;
    for (size_t i = 0; i < count; i++)
        scan->fields[scan->wanted[i]] = cells[i];
    uint64_t *fields = scan->fields;
    fields[ITEM_ID] = id;
    cost_add(&scan->whole, (struct cost){1, fields[ITEM_PERIOD]});
    const struct selection *selection = scan->selection;
    if (selection->elapsed &&
        (int64_t)(fields[ITEM_PERIOD] = elapsed_weight(selection->elapsed, id)) < 0)
        return true;
    return (selection->during &&
            !is_during(selection->during, fields[ITEM_THREAD], (int64_t)fields[ITEM_TIME])) ||
           add_item(scan);
}

static bool add_span(void *context, int64_t id)
{
    struct scan *scan = context;
    scan->span_id = (uint32_t)id;
    return add_item(scan);
}

static bool read_all_spans(struct scan *scan, unsigned fields)
{
    return span_items_scan(scan->selection, fields, scan->fields, add_span, scan, scan->err);
}

static bool read_all_samples(struct scan *scan, unsigned fields)
{
    const char *columns[ITEM_FIELD_COUNT + 2] = {0};
    fields |= scan->selection->during ? READS(ITEM_THREAD) | READS(ITEM_TIME) : 0;
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++) {
        if (fields & READS(field) && !item_columns[field].is_made) {
            columns[scan->wanted_count] = item_columns[field].name;
            scan->wanted[scan->wanted_count++] = field;
        }
    }
    columns[scan->wanted_count] = "evsel_id";
    scan->fields[ITEM_SAMPLES] = 1;
    const struct selection *selection = scan->selection;
    return table_read(&selection->store, "samples", columns, add_sample, scan, scan->err) &&
           store_check_sum(&selection->store, selection->event_id, scan->whole.samples,
                           scan->whole.period, scan->err);
}

static bool read_field(struct scan *scan, const struct rows *row, int column)
{
    enum item_field field = scan->wanted[column];
    if (!item_columns[field].is_text) {
        scan->fields[field] = rows_integer(row, column);
        return true;
    }
    const char *text = rows_text(row, column);
    scan->fields[field] = *text ? word_of_text(string_pool_intern(&scan->series->texts, text)) : 0;
    return scan->fields[field] || !*text || fail_no_memory(scan->err);
}

static bool read_selected(struct scan *scan, unsigned fields)
{
    const struct selection *selection = scan->selection;
    bool are_single = fields != SUMMED_FIELDS || selection->needs_single_items;
    if (are_single && !selection_check_samples(selection, scan->err))
        return false;
    struct text sql = {0};
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++) {
        if (fields & READS(field)) {
            text_format(&sql, "%s%s", sql.length ? ", " : "SELECT ", item_columns[field].name);
            scan->wanted[scan->wanted_count++] = field;
        }
    }
    bool are_spans = selection->options.weighing == WEIGH_SPANS;
    text_append_string(&sql, are_spans ? ", span_id FROM selected" : " FROM selected");
    struct rows rows = selection_rows(
        selection, text_string(are_single ? &selection->items : &selection->summed_items),
        sql_string(&sql), scan->err);
    text_deinit(&sql);
    while (rows_next(&rows)) {
        for (int column = 0; !rows.failed && column < (int)scan->wanted_count; column++)
            rows.failed = !read_field(scan, &rows, column);
        if (are_spans)
            scan->span_id = (uint32_t)rows_integer(&rows, (int)scan->wanted_count);
        rows.failed = rows.failed || !add_item(scan);
    }
    return rows_finish(&rows);
}

bool series_scan(struct series *series, const struct selection *selection, bool with_times,
                 item_visitor *visit, void *context, struct error *err)
{
    struct scan scan = {.series = series,
                        .selection = selection,
                        .err = err,
                        .inputs.width = KEYED_FIELD_COUNT,
                        .visit = visit,
                        .context = context};
    for (size_t i = 0; i < series->values.width; i++) {
        scan.values[i] = (struct key_values){
            .selection = selection, .key = series->keys[i], .texts = &series->texts};
        scan.reads |= series->keys[i]->reads;
    }
    unsigned fields = SUMMED_FIELDS | scan.reads | (series->with_places ? READS(ITEM_OFFSET) : 0) |
                      (with_times ? READS(ITEM_MACHINE) | READS(ITEM_THREAD) | READS(ITEM_TIME) |
                                        READS(ITEM_DURATION)
                                  : 0);
    bool (*read_items)(struct scan *, unsigned) = read_selected;
    if ((fields != SUMMED_FIELDS || selection->needs_single_items) && selection->scans_pages &&
        !weighs_time(selection) && !selection->options.weight)
        read_items = selection->options.weighing == WEIGH_SPANS ? read_all_spans : read_all_samples;
    bool ok = (fields == SUMMED_FIELDS ||
               store_require(&selection->store, STORE_SAMPLES, "", "this report", err)) &&
              (!(scan.reads & READS(ITEM_TIME)) || prepare_spans(&scan)) &&
              read_items(&scan, fields) && visit_batch(&scan);
    for (size_t i = 0; i < series->values.width; i++)
        key_values_deinit(&scan.values[i]);
    tuple_table_deinit(&scan.inputs);
    vector_free(&scan.series_of);
    free(scan.spans);
    sqlite3_finalize(scan.span_query.statement);
    return ok;
}
