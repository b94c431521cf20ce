#include "fleet/push_rows.h"

#include "fleet/details.h"
#include "fleet/statement.h"
#include "naming/command_lines.h"

#include "store/contents.h"

#include <endian.h>
#include <sys/stat.h>

enum {
    MOST_ARRAYS = 7, // those of the events
};

// The columns of the query in push_rows_make.
enum {
    RECORDED_AT,
    FIRST_TEXT,
    COMMAND_LINE = FIRST_TEXT + 4,
    FIRST_NUMBER = FIRST_TEXT + 7,
    FIRST_DETAIL = FIRST_NUMBER + 10,
};

static const struct local_sum *sum_at(const struct push_rows *rows, const struct sort_pair *pair)
{
    return &rows->local->list.items[pair->value];
}

// A row of `sums` is known by its event's name, so a second event of one name becomes `NAME #2`.
static bool name_events(struct push_rows *rows)
{
    const struct local_event *events = rows->local->events.items;
    struct text name = {0};
    bool ok =
        (rows->event_names = calloc(rows->local->events.count + 1, sizeof *rows->event_names));
    for (const struct sort_pair *pair = rows->first; ok && pair < rows->end; pair++) {
        uint32_t event = sum_at(rows, pair)->event;
        for (unsigned number = 1; ok && !rows->event_names[event]; number++) {
            text_clear(&name);
            text_format(&name, number > 1 ? "%s #%u" : "%s", events[event].name, number);
            if (!string_pool_find(&rows->strings, text_string(&name)))
                ok = (rows->event_names[event] =
                          string_pool_intern(&rows->strings, text_string(&name)));
            ok = ok && !name.failed;
        }
    }
    text_deinit(&name);
    return ok;
}

static void put_sum(struct text *out, const struct push_rows *rows, const struct local_sum *sum)
{
    const struct local_event *event = &rows->local->events.items[sum->event];
    put_key(out, rows->content);
    put_unsigned(out, rows->day, 2);
    put_key(out, keyed_tree_stack_key(rows->keyed, sum->stack));
    put_string(out, rows->event_names[sum->event]);
    put_string(out, event->unit);
    put_string(out, sum->process);
    put_unsigned(out, sum->cost.samples, 8);
    put_unsigned(out, sum->cost.period, 8);
}

// The rows' hashes are added, so that a merged database gives the key that its part gave.
static void make_sums(struct push_rows *rows)
{
    struct text *out = &rows->sums;
    uint64_t total[KEY_WORDS] = {0};
    VECTOR(struct sort_pair) by_key = {0}; // the table's order, which spares the server a sort
    for (const struct sort_pair *pair = rows->first; pair < rows->end; pair++) {
        struct content_key stack = keyed_tree_stack_key(rows->keyed, sum_at(rows, pair)->stack);
        out->failed |=
            !vector_push(&by_key, (struct sort_pair){be64toh(stack.words[0]), pair->value});
        put_sum(out, rows, sum_at(rows, pair));
        struct content_key key = key_of_bytes(text_string(out), out->length);
        for (size_t i = 0; i < KEY_WORDS; i++)
            total[i] += le64toh(key.words[i]);
        text_clear(out);
    }
    put_string(out, rows->fingerprint);
    put_unsigned(out, rows->day, 2);
    for (size_t i = 0; i < KEY_WORDS; i++)
        put_unsigned(out, total[i], 8);
    rows->content = key_of_bytes(text_string(out), out->length);
    for (unsigned i = 0; i < rows->times_forgotten; i++)
        rows->content = key_of_bytes(&rows->content, sizeof rows->content);
    text_clear(out);
    out->failed |= !sort_pairs(by_key.items, by_key.count);
    vector_each (pair, &by_key)
        put_sum(out, rows, sum_at(rows, pair));
    vector_free(&by_key);
}

// Takes the items of `width` arrays over, which have one length.
static void put_arrays(struct text *out, struct text *arrays, size_t width, size_t length)
{
    for (struct text *items = arrays; items < arrays + width; items++) {
        put_length(out, length);
        text_append(out, text_string(items), items->length);
        out->failed |= items->failed;
        text_deinit(items);
    }
}

// A query's rows as an array for each column, with a layout of s and 8.
static bool put_query(struct text *out, const char *layout, struct rows query)
{
    struct text arrays[MOST_ARRAYS] = {0};
    while (rows_next(&query)) {
        for (int column = 0; layout[column]; column++) {
            if (layout[column] == 's')
                put_string(&arrays[column], rows_text(&query, column));
            else
                put_unsigned(&arrays[column], rows_integer(&query, column), 8);
        }
    }
    put_arrays(out, arrays, strlen(layout), query.count);
    return rows_finish(&query);
}

static bool put_events(struct push_rows *rows, struct error *err)
{
    struct text arrays[MOST_ARRAYS] = {0};
    size_t count = 0;
    bool ok = true;
    for (const struct sort_pair *pair = rows->first; ok && pair < rows->end; count++) {
        const struct sort_pair *start = pair;
        struct cost cost = {0};
        for (; pair < rows->end && sum_at(rows, pair)->event == sum_at(rows, start)->event; pair++)
            cost_add(&cost, sum_at(rows, pair)->cost);
        const struct local_event *event = &rows->local->events.items[sum_at(rows, start)->event];
        struct rows rate =
            merge_input_rows(&rows->keyed->input, err,
                             "SELECT max(sample_freq), max(sample_period), max(thinned) FROM "
                             "recording_events WHERE recording_id = %lld AND evsel_id = %lld",
                             (long long)rows->id, (long long)event->id);
        bool has_rate = rows_next(&rate);
        uint64_t numbers[] = {has_rate ? rows_integer(&rate, 0) : 0,
                              has_rate ? rows_integer(&rate, 1) : 0, pair - start, cost.samples,
                              cost.period};
        const char *name = rows->event_names[sum_at(rows, start)->event];
        struct text detail = {0};
        text_format(&detail, THINNED_DETAIL "%s", name);
        put_detail(&rows->details, rows->content, rows->day, text_string(&detail),
                   has_rate ? rows_optional_text(&rate, 2) : NULL);
        rows->details.failed |= detail.failed;
        text_deinit(&detail);
        rows->samples += strcmp(name, OFF_CPU_EVENT) != 0 ? cost.samples : 0;
        put_string(&arrays[0], name);
        put_string(&arrays[1], event->unit);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            put_unsigned(&arrays[2 + i], numbers[i], 8);
        ok = rows_finish(&rate);
    }
    put_arrays(&rows->recording, arrays, MOST_ARRAYS, count);
    return ok;
}

static void put_processes(struct push_rows *rows)
{
    struct text items = {0};
    struct hash_table seen = {0};
    for (const struct sort_pair *pair = rows->first; pair < rows->end; pair++) {
        const char *process = sum_at(rows, pair)->process;
        if (!hash_table_find(&seen, (uintptr_t)process)) {
            items.failed |= !hash_table_add_number(&seen, (uintptr_t)process, 1);
            put_string(&items, process);
        }
    }
    put_arrays(&rows->recording, &items, 1, seen.count);
    hash_table_deinit(&seen);
}

// A recording that does not tell its date takes that of its database.
static uint64_t date_of(const struct rows *facts)
{
    int64_t seconds = rows_integer(facts, RECORDED_AT);
    struct stat status;
    if (!rows_optional_text(facts, RECORDED_AT) && stat(facts->store->path, &status) == 0)
        seconds = status.st_mtime;
    return seconds < 0 ? 0 : min_u64(seconds, LATEST_DATE);
}

static void put_facts(struct push_rows *rows, const struct rows *facts)
{
    struct text *out = &rows->recording;
    put_key(out, rows->content);
    put_string(out, rows->fingerprint);
    put_unsigned(out, rows->day, 2);
    put_unsigned(out, rows->recorded_at, 4);
    struct text command = {0};
    command_without_arguments(rows_text(facts, COMMAND_LINE), &command);
    out->failed |= command.failed;
    for (int column = FIRST_TEXT; column < FIRST_NUMBER; column++)
        put_string(out, column == COMMAND_LINE && !rows->keeps_arguments
                            ? text_string(&command)
                            : rows_text(facts, column));
    text_deinit(&command);
    for (int column = FIRST_NUMBER; column < FIRST_DETAIL; column++)
        put_nullable(out, rows_optional_text(facts, column), rows_integer(facts, column));
    for (int column = FIRST_DETAIL; column < sqlite3_column_count(facts->statement); column++)
        put_detail(&rows->details, rows->content, rows->day,
                   sqlite3_column_name(facts->statement, column),
                   rows_optional_text(facts, column));
    const char *format = rows_optional_text(facts, FIRST_DETAIL);
    rows->is_imported = format && strcmp(format, "perf.data") != 0;
}

bool push_rows_make(struct push_rows *rows, struct error *err)
{
    const struct merge_input *input = &rows->keyed->input;
    long long id = rows->id;
    rows->fingerprint = rows->keyed->recordings.list.items[id - 1].fingerprint;
    if (strlen(rows->fingerprint) < FINGERPRINT_HALF)
        return store_fail_damaged(input->store, "a recording has no fingerprint", err);
    if (!rows->event_names && !name_events(rows))
        return fail_no_memory(err);
    struct rows facts = merge_input_rows(
        input, err,
        "SELECT recorded_at, hostname, os_release, arch, perf_version, command_line, "
        "export_options, coalesce(name, %Q), first_time, last_time, wall_clock_offset, "
        "lost_samples, complete, has_lines, has_inlines, has_calls, demangled, max_stack, "
        "input_format, as_recorded, start_time, end_time "
        "FROM recordings WHERE id = %lld",
        input->store->path, id);
    if (rows_next(&facts)) {
        rows->recorded_at = date_of(&facts);
        rows->day = rows->recorded_at / SECONDS_A_DAY;
        make_sums(rows);
        put_facts(rows, &facts);
    }
    bool ok =
        rows_finish(&facts) &&
        put_query(
            &rows->recording, "ss",
            merge_input_rows(
                input, err,
                "SELECT key, value FROM recording_labels WHERE recording_id = %lld ORDER BY id",
                id)) &&
        put_query(&rows->recording, "ss8s",
                  merge_input_rows(input, err,
                                   "SELECT kind, subject, count, message FROM diagnostics "
                                   "WHERE recording_id = %lld",
                                   id)) &&
        put_events(rows, err);
    put_processes(rows);
    return ok && (!(rows->sums.failed || rows->details.failed || rows->recording.failed) ||
                  fail_no_memory(err));
}

bool push_rows_rekey(struct push_rows *rows, struct error *err)
{
    text_clear(&rows->sums);
    text_clear(&rows->details);
    text_clear(&rows->recording);
    rows->samples = 0;
    rows->times_forgotten++;
    return push_rows_make(rows, err);
}

void push_rows_deinit(struct push_rows *rows)
{
    free(rows->event_names);
    string_pool_deinit(&rows->strings);
    text_deinit(&rows->details);
    text_deinit(&rows->sums);
    text_deinit(&rows->recording);
}
