#include "query/select/filter.h"

#include "base/embed.h"
#include "query/select/nearest.h"
#include "query/sql_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

EMBED_FILE(named_thread_sql, "sql/reports/parts/named_thread.sql");

enum {
    MOST_RANGES = 500, // SQLite takes expressions up to 1000 deep
    BILLION = 1000000000,
};
#define HUNDRED_PERCENT (100LL * BILLION)

// Inclusive.
struct interval {
    int64_t first, last;
};

// These read at *at, after any blanks, and step over what they accept.

static bool take(const char **at, char wanted)
{
    const char *next = *at + strspn(*at, " \t");
    if (*next == wanted)
        *at = next + (wanted != '\0');
    return *next == wanted;
}

static bool take_integer(const char **at, int64_t *value)
{
    const char *start = *at + strspn(*at, " \t"), *end = start;
    int64_t number = 0;
    for (; isdigit((unsigned char)*end); end++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *end - '0', &number))
            return false;
    if (end > start)
        *at = end, *value = number;
    return end > start;
}

// A decimal with up to nine places, in billionths: a double would lose nanoseconds.
static bool take_decimal(const char **at, int64_t *value)
{
    int64_t whole, fraction = 0;
    if (!take_integer(at, &whole) || whole >= INT64_MAX / BILLION)
        return false;
    if (**at == '.') {
        ++*at;
        for (int64_t place = BILLION / 10; isdigit((unsigned char)**at); place /= 10, ++*at) {
            if (!place)
                return false;
            fraction += place * (**at - '0');
        }
    }
    *value = whole * BILLION + fraction;
    return true;
}

// START,STOP. A blank after the comma ends the range, as in "5, 1,2".
static bool take_seconds(const char **at, struct interval *range)
{
    *range = (struct interval){0, INT64_MAX};
    if (!take(at, ',') && !(take_decimal(at, &range->first) && (take(at, ',') || take(at, '\0'))))
        return false;
    const char *stop = *at + strspn(*at, " \t");
    bool is_next_start = stop > *at && memchr(stop, ',', strcspn(stop, " \t"));
    return !*stop || is_next_start || take_decimal(at, &range->last);
}

static int64_t time_at_percent(struct interval recording, int64_t percent)
{
    long double length = (long double)recording.last - (long double)recording.first;
    return recording.first + llroundl(length * percent / HUNDRED_PERCENT);
}

// A%-B%, or A%/N, or A% for A%/1. Neighbouring parts share no instant.
static bool take_percentages(const char **at, struct interval recording, struct interval *range)
{
    int64_t from, to, slice = 1;
    if (!take_decimal(at, &from) || !take(at, '%'))
        return false;
    if (take(at, '-')) {
        if (!take_decimal(at, &to) || !take(at, '%'))
            return false;
    } else {
        if ((take(at, '/') && !take_integer(at, &slice)) || !slice ||
            __builtin_mul_overflow(from, slice, &to))
            return false;
        from = to - from;
    }
    if (from > to || to > HUNDRED_PERCENT)
        return false;
    *range = (struct interval){time_at_percent(recording, from), time_at_percent(recording, to)};
    range->last -= range->last > range->first && range->last != recording.last;
    return true;
}

// Adds the range that is number `index` in its list.
static bool add_range(struct text *sql, const char *column, size_t index, struct interval range)
{
    text_format(sql, "%s%s ", index ? " OR " : "", column);
    if (range.first == range.last)
        text_format(sql, "= %" PRId64, range.first);
    else
        text_format(sql, "BETWEEN %" PRId64 " AND %" PRId64, range.first, range.last);
    return range.first <= range.last && index < MOST_RANGES;
}

// Single numbers, of which there may be thousands, go in one IN.
static bool add_numbers(struct text *sql, const char *column, const char *list, struct error *err)
{
    struct text singles = {0};
    const char *at = list;
    size_t ranges = 0;
    bool valid;
    text_append_string(sql, "(");
    do {
        struct interval range;
        valid = take_integer(&at, &range.first);
        if (valid && take(&at, '-'))
            valid = take_integer(&at, &range.last) && add_range(sql, column, ranges++, range);
        else if (valid)
            text_format(&singles, "%s%" PRId64, singles.length ? ", " : "", range.first);
    } while (valid && take(&at, ','));
    if (singles.length)
        text_format(sql, "%s%s IN (%s)", ranges ? " OR " : "", column, text_string(&singles));
    text_append_string(sql, ")");
    sql->failed |= singles.failed;
    text_deinit(&singles);
    return (valid && take(&at, '\0')) ||
           FAIL(err, ERROR_USAGE, "--%s needs numbers and at most %d ranges, as in 1,4-6, not '%s'",
                column, MOST_RANGES, list);
}

static bool add_threads(struct text *sql, const char *column, const char *list,
                        const struct filter_context *context, struct error *err)
{
    text_format(sql, "thread_id IN (SELECT id FROM %sthreads WHERE ", context->schema);
    bool valid = add_numbers(sql, column, list, err);
    text_append_string(sql, ")");
    return valid;
}

static bool add_pids(struct text *sql, const char *list, const struct filter_context *context,
                     struct error *err)
{
    return add_threads(sql, "pid", list, context, err);
}

static bool add_tids(struct text *sql, const char *list, const struct filter_context *context,
                     struct error *err)
{
    return add_threads(sql, "tid", list, context, err);
}

static bool add_cpus(struct text *sql, const char *list, const struct filter_context *context,
                     struct error *err)
{
    const struct store *store = context->store;
    int64_t unrecorded;
    return add_numbers(sql, "cpu", list, err) &&
           store_number(store,
                        "SELECT max(id) > 0 AND NOT EXISTS "
                        "(SELECT 1 FROM samples WHERE id > 0 AND cpu >= 0) FROM samples",
                        &unrecorded, err) &&
           (!unrecorded ||
            FAIL(err, ERROR_INPUT, "%s: the samples do not say their CPU; record with --sample-cpu",
                 store->path));
}

static bool add_times(struct text *sql, const char *list, const struct filter_context *context,
                      struct error *err)
{
    const struct store *store = context->store;
    struct interval recording;
    // It ends at -1 if there are samples, but none with a time.
    if (!store_number(store, "SELECT max(0, first_time) FROM recordings", &recording.first, err) ||
        !store_number(store,
                      "SELECT coalesce(max(0, last_time), "
                      "-EXISTS (SELECT 1 FROM samples WHERE id > 0)) FROM recordings",
                      &recording.last, err))
        return false;

    text_append_string(sql, "(");
    const char *at = list;
    bool in_percent = strchr(list, '%'), valid;
    size_t count = 0;
    do {
        struct interval range;
        valid = in_percent ? take_percentages(&at, recording, &range) : take_seconds(&at, &range);
        if (valid && recording.last < 0)
            return FAIL(err, ERROR_INPUT, "%s: the samples have no times; record with --timestamp",
                        store->path);
        valid = valid && add_range(sql, "time", count++, range);
    } while (valid && (in_percent ? take(&at, ',') : isblank((unsigned char)*at) && !take(&at, 0)));
    text_append_string(sql, ")");
    return (valid && take(&at, '\0')) ||
           FAIL(err, ERROR_USAGE,
                "--time needs START,STOP in seconds, or a part such as 10%%/2 or 0%%-10%%, "
                "not '%s'",
                list);
}

// Appends the names as literals. Fails only if none is known, as one list may serve many files.
static bool quote_names(struct text *names, const char *list, const struct store *store,
                        struct error *err)
{
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ",");
        sql_quote(names, name, length);
        text_append_string(names, ", ");
        if (!*(name += length))
            break;
    }
    sql_quote(names, list, strlen(list)); // the comma may be part of a name

    struct text sql = {.failed = names->failed};
    text_format(&sql, "SELECT 1 FROM comms WHERE id > 0 AND comm IN (%s)", text_string(names));
    int64_t known;
    bool ok = store_number(store, sql_string(&sql), &known, err);
    text_deinit(&sql);
    return ok && (known || fail_with_nearest(store, "process or thread", list,
                                             "SELECT DISTINCT comm FROM comms WHERE id > 0", err));
}

static bool add_comms(struct text *sql, const char *list, const struct filter_context *context,
                      struct error *err)
{
    struct text names = {0};
    bool ok = quote_names(&names, list, context->store, err);
    sql_expand(sql, named_thread_sql,
               (struct sql_value[]){{"names", text_string(&names)}, {"db", context->schema}, {0}});
    text_deinit(&names);
    return ok;
}

static const struct {
    const char *option;
    // Appends a condition that needs no brackets next to an AND.
    bool (*add)(struct text *sql, const char *value, const struct filter_context *context,
                struct error *err);
} kinds[FILTER_COUNT] = {
    [FILTER_PID] = {"pid", add_pids},    [FILTER_TID] = {"tid", add_tids},
    [FILTER_COMM] = {"comm", add_comms}, [FILTER_CPU] = {"cpu", add_cpus},
    [FILTER_TIME] = {"time", add_times},
};

bool filter_to_sql(const struct filter *filter, const struct filter_context *context,
                   struct text *sql, struct error *err)
{
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++) {
        if (!filter->values[kind])
            continue;
        text_append_string(sql, sql->length ? "\n      AND " : "");
        if (!kinds[kind].add(sql, filter->values[kind], context, err))
            return false;
    }
    return !sql->failed || fail_no_memory(err);
}

void filter_describe(const struct filter *filter, struct text *description)
{
    size_t start = description->length;
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++)
        if (filter->values[kind])
            text_format(description, "%s--%s %s", description->length > start ? " " : "",
                        kinds[kind].option, filter->values[kind]);
}
