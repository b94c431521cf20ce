#include "query/select/filter.h"

#include "query/select/expressions.h"
#include "query/select/time_ranges.h"
#include "query/select/typed.h"
#include "store/sql_text.h"

#include <inttypes.h>

enum {
    MOST_RANGES = 500,
};

static int compare_intervals(const void *a, const void *b)
{
    int64_t left = ((const struct interval *)a)->first, right = ((const struct interval *)b)->first;
    return (left > right) - (left < right);
}

size_t merge_intervals(struct interval *ranges, size_t count)
{
    size_t kept = 0;
    qsort(ranges, count, sizeof *ranges, compare_intervals);
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].first > ranges[i].last)
            continue;
        if (!kept || ranges[i].first - 1 > ranges[kept - 1].last)
            ranges[kept++] = ranges[i];
        else if (ranges[i].last > ranges[kept - 1].last)
            ranges[kept - 1].last = ranges[i].last;
    }
    return kept;
}

void append_in_ranges(struct text *condition, const char *column, const struct interval *ranges,
                      size_t count)
{
    if (count > 1) {
        text_format(condition, "CASE WHEN %s < %" PRId64 " THEN ", column, ranges[count / 2].first);
        append_in_ranges(condition, column, ranges, count / 2);
        text_append_string(condition, " ELSE ");
        append_in_ranges(condition, column, ranges + count / 2, count - count / 2);
        text_append_string(condition, " END");
    } else if (count) {
        text_format(condition, "%s BETWEEN %" PRId64 " AND %" PRId64, column, ranges->first,
                    ranges->last);
    } else {
        text_append_string(condition, "0");
    }
}

// Single numbers, of which there may be thousands, go in one IN.
static bool add_numbers(struct text *sql, const char *column, const char *list, struct error *err)
{
    struct interval ranges[MOST_RANGES], range;
    const char *at = list;
    size_t range_count = 0, single_count = 0;
    bool valid;
    text_format(sql, "(%s IN (", column);
    do {
        valid = take_integer(&at, &range.first);
        if (valid && take_character(&at, '-')) {
            valid = take_integer(&at, &range.last) && range.first <= range.last &&
                    range_count < MOST_RANGES;
            if (valid)
                ranges[range_count++] = range;
        } else if (valid) {
            text_format(sql, "%s%" PRId64, single_count++ ? ", " : "", range.first);
        }
    } while (valid && take_character(&at, ','));
    text_append_string(sql, range_count ? ") OR " : ")");
    if (range_count)
        append_in_ranges(sql, column, ranges, merge_intervals(ranges, range_count));
    text_append_string(sql, ")");
    return (valid && take_character(&at, '\0')) ||
           FAIL(err, ERROR_USAGE, "--%s needs numbers and at most %d ranges, as in 1,4-6, not '%s'",
                column, MOST_RANGES, list);
}

static bool add_threads(struct text *condition, const char *column, const char *list,
                        struct error *err)
{
    text_append_string(condition, "thread_id IN (SELECT id FROM threads WHERE ");
    bool valid = add_numbers(condition, column, list, err);
    text_append_string(condition, ")");
    return valid;
}

static bool add_pid_filter(struct selection *selection, const char *list, struct text *condition,
                           struct error *err)
{
    return add_threads(condition, "pid", list, err) &&
           store_require(&selection->store, STORE_PIDS, "--", "pid", err);
}

static bool add_tid_filter(struct selection *selection, const char *list, struct text *condition,
                           struct error *err)
{
    (void)selection;
    return add_threads(condition, "tid", list, err);
}

static bool add_cpu_filter(struct selection *selection, const char *list, struct text *condition,
                           struct error *err)
{
    (void)selection;
    return add_numbers(condition, "cpu", list, err);
}

static bool add_where_filter(struct selection *selection, const char *typed, struct text *condition,
                             struct error *err)
{
    size_t start = condition->length;
    if (!append_expression(selection, "--where", typed, condition, err))
        return false;
    // What asks for recordings and more is of those in which it holds for some item.
    if (expression_reads(typed) != READS(ITEM_MACHINE) &&
        (sql_names(typed, "host") || sql_names(typed, "recording_id")))
        text_format(&selection->condition_on_items,
                    " AND machine_id IN (SELECT machine_id FROM items WHERE %s)",
                    text_string(condition) + start);
    return true;
}

static const struct {
    const char *option;
    filter_function *add;
    unsigned reads; // of an item's fields
} kinds[FILTER_COUNT] = {
    [FILTER_PID] = {"pid", add_pid_filter, READS(ITEM_THREAD)},
    [FILTER_TID] = {"tid", add_tid_filter, READS(ITEM_THREAD)},
    [FILTER_COMM] = {"comm", add_comm_filter, READS(ITEM_THREAD) | READS(ITEM_COMM)},
    [FILTER_CPU] = {"cpu", add_cpu_filter, READS(ITEM_CPU)},
    [FILTER_TIME] = {"time", add_time_filter, READS(ITEM_TIME)},
    [FILTER_HOST] = {"host", add_host_filter, READS(ITEM_MACHINE)},
    [FILTER_RECORDING] = {"recording", add_recording_filter, READS(ITEM_MACHINE)},
    [FILTER_DSO] = {"dso", add_dso_filter, READS(ITEM_PATH)},
    [FILTER_STATE] = {"state", add_state_filter, READS(ITEM_STATE)},
    [FILTER_LABEL] = {"label", add_label_filter, READS(ITEM_MACHINE)},
    [FILTER_FOCUS] = {"focus", add_focus_filter, READS(ITEM_PATH)},
    [FILTER_IGNORE] = {"ignore", add_ignore_filter, READS(ITEM_PATH)},
    [FILTER_WHERE] = {"where", add_where_filter, 0},
    [FILTER_DURING] = {"during", NULL, READS(ITEM_THREAD) | READS(ITEM_TIME)},
    [FILTER_SLOWER_THAN] = {"slower-than", NULL, READS(ITEM_THREAD) | READS(ITEM_TIME)},
    [FILTER_HIDE] = {"hide", NULL, 0},
    [FILTER_HIDE_DSO] = {"hide-dso", NULL, 0},
    [FILTER_ONLY] = {"only", NULL, 0},
    [FILTER_ONLY_DSO] = {"only-dso", NULL, 0},
};

static unsigned filter_reads(const struct filter *filter)
{
    return filter->kind == FILTER_WHERE ? expression_reads(filter->value)
                                        : kinds[filter->kind].reads;
}

bool apply_filters(struct selection *selection, struct error *err)
{
    struct text *condition = &selection->condition;
    for (const struct filter *filter = selection->options.filters; filter->value; filter++) {
        unsigned reads = filter_reads(filter);
        if (!kinds[filter->kind].add)
            continue;
        selection->needs_single_items |= (reads & ~SUMMED_FIELDS) != 0;
        size_t start = next_condition(selection)->length;
        if (!items_require(&selection->store, reads, "--", kinds[filter->kind].option, err) ||
            !kinds[filter->kind].add(selection, filter->value, condition, err))
            return false;
        if (reads == READS(ITEM_MACHINE))
            text_format(&selection->recording_condition, " AND %s", text_string(condition) + start);
    }
    return !condition->failed || fail_no_memory(err);
}

size_t filters_within_recordings(const struct selection_options *options)
{
    size_t count = 0;
    for (const struct filter *filter = options->filters; filter->value; filter++)
        count += (filter_reads(filter) & ~READS(ITEM_MACHINE)) != 0;
    return count;
}

void filter_describe(const struct selection_options *options, struct text *description)
{
    struct text words = {0};
    for (const struct filter *filter = options->filters; filter->value; filter++)
        text_format(&words, " --%s %s", kinds[filter->kind].option, filter->value);
    if (options->weight)
        text_format(&words, " --weight %s", options->weight);
    text_append_string(&words, options->hides_kernel ? " --no-kernel" : "");
    text_append_string(&words, options->without ? " --before-rest" : "");
    text_append_string(description, text_string(&words) + (words.length > 0));
    description->failed |= words.failed;
    text_deinit(&words);
}
