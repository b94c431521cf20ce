#include "query/select/timing/span_choice.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"
#include "query/select/filter.h"
#include "query/select/typed.h"
#include "store/memory_table.h"
#include "store/sql_text.h"

#include <inttypes.h>

#define NONE_CHOSEN INT64_MAX
enum {
    ALL_CHOSEN = -1,
};

static void append_word(struct text *sql, uint64_t word)
{
    sql_quote(sql, text_of_word(word), strlen(text_of_word(word)));
}

// A name may follow its kind, as in syscall:read.
static void append_known_names(const struct span_list *spans, bool with_kinds, struct text *sql)
{
    text_append_string(sql, "(SELECT column1 AS number, ");
    text_append_string(sql, with_kinds ? "iif(qualified, column2 || ':', '') || " : "");
    text_append_string(sql, "column3 AS name FROM (VALUES ");
    for (uint32_t number = 1; number <= tuple_count(&spans->names); number++) {
        text_format(sql, "%s(%" PRIu32 ", ", number > 1 ? ", " : "", number);
        append_word(sql, tuple_at(&spans->names, number)[0]);
        text_append_string(sql, ", ");
        append_word(sql, tuple_at(&spans->names, number)[1]);
        text_append_string(sql, ")");
    }
    text_append_string(sql, with_kinds ? "), (SELECT 0 AS qualified UNION SELECT 1))" : "))");
}

static bool choose_names(struct span_choice *choice, const struct span_list *spans,
                         const struct selection *selection, const char *list, struct error *err)
{
    struct text known = {0}, names = {0}, sql = {0};
    append_known_names(spans, strchr(list, ':'), &known);
    text_format(&sql, "SELECT name FROM %s", text_string(&known));
    bool ok = (!(known.failed || sql.failed) || fail_no_memory(err)) &&
              find_listed_names(selection, list, "span", text_string(&sql), &names, err);
    if (ok) {
        text_clear(&sql);
        text_format(&sql, "SELECT number FROM %s WHERE name IN (%s)", text_string(&known),
                    text_string(&names));
        struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
        while (rows_next(&rows))
            choice->floors[rows_integer(&rows, 0)] = ALL_CHOSEN;
        ok = rows_finish(&rows);
    }
    text_deinit(&known);
    text_deinit(&names);
    text_deinit(&sql);
    return ok;
}

struct span_ranking *rank_spans(const struct span_list *spans, const struct span_choice *choice,
                                const int64_t *percents, size_t percent_count)
{
    struct span_ranking *rankings = calloc(tuple_count(&spans->names) + 1, sizeof *rankings);
    struct sort_pair *pairs = rankings ? allocate_array(spans->count, sizeof *pairs) : NULL;
    size_t count = 0;
    for (size_t id = 1; pairs && id < spans->count; id++) {
        const struct listed_span *span = &spans->items[id];
        if (span->name && span->state != SPAN_STATE_OPEN &&
            (!choice || choice->floors[span->name] != NONE_CHOSEN)) {
            pairs[count++] = (struct sort_pair){span->duration, span->name};
            rankings[span->name].count++;
        }
    }
    bool ok = pairs && sort_pairs(pairs, count);
    for (size_t i = 0; ok && i < count; i++) {
        struct span_ranking *own = &rankings[pairs[i].value];
        own->total += own->longest = (int64_t)pairs[i].key;
        own->ranked++;
        for (size_t at = 0; at < percent_count; at++)
            if (own->ranked == percentile_rank(own->count, percents[at]))
                own->percentiles[at] = own->longest;
    }
    free(pairs);
    if (!ok)
        free(rankings);
    return ok ? rankings : NULL;
}

static bool raise_to_percentile(struct span_choice *choice, const struct span_list *spans,
                                int64_t percent, struct error *err)
{
    struct span_ranking *rankings = rank_spans(spans, choice, &percent, 1);
    if (!rankings)
        return fail_no_memory(err);
    for (size_t name = 1; name <= tuple_count(&spans->names); name++)
        if (floor_of_percentile(&rankings[name], 0) > choice->floors[name])
            choice->floors[name] = floor_of_percentile(&rankings[name], 0);
    free(rankings);
    return true;
}

static bool raise_floors(struct span_choice *choice, const struct span_list *spans,
                         const char *typed, struct error *err)
{
    const char *at = typed;
    int64_t value;
    bool is_percentile = take_character(&at, 'p') || take_character(&at, 'P');
    if (!(is_percentile ? take_decimal(&at, &value) && value <= 100 * (int64_t)BILLION
                        : take_duration(&at, &value)) ||
        !take_character(&at, '\0'))
        return FAIL(err, ERROR_USAGE,
                    "--slower-than needs a time or a percentile, as in 10ms or p99.9; not '%s'",
                    typed);
    if (is_percentile)
        return raise_to_percentile(choice, spans, value, err);
    for (size_t name = 1; name <= tuple_count(&spans->names); name++)
        if (value > choice->floors[name])
            choice->floors[name] = value;
    return true;
}

static void remark_on_slow_spans(const struct span_choice *choice, const struct span_list *spans,
                                 struct selection *selection, const char *names, const char *limit)
{
    size_t named = 0, slow = 0;
    for (const struct listed_span *span = spans->items; span < spans->items + spans->count;
         span++) {
        named += choice->floors[span->name] != NONE_CHOSEN;
        slow += span_is_chosen(choice, span);
    }
    selection_remark(selection, "--slower-than %s keeps %zu of %zu spans%s%s", limit, slow, named,
                     names ? " of " : "", names ? names : "");
}

static void write_condition(struct span_choice *choice, const struct span_list *spans)
{
    struct text *sql = &choice->sql;
    text_append_string(sql, "duration > CASE kind || ':' || name");
    for (uint32_t name = 1; name <= tuple_count(&spans->names); name++) {
        if (choice->floors[name] == NONE_CHOSEN)
            continue;
        text_append_string(sql, " WHEN ");
        append_word(sql, tuple_at(&spans->names, name)[0]);
        text_append_string(sql, " || ':' || ");
        append_word(sql, tuple_at(&spans->names, name)[1]);
        text_format(sql, " THEN %" PRId64, choice->floors[name]);
    }
    text_append_string(sql, " WHEN '' THEN NULL END");
}

bool span_choice_init(struct span_choice *choice, const struct span_list *spans,
                      struct selection *selection, const char *names, size_t during,
                      struct error *err)
{
    size_t count = tuple_count(&spans->names) + 1, seen = 0;
    if (!(choice->floors = calloc(count, sizeof *choice->floors)))
        return fail_no_memory(err);
    for (size_t name = 0; name < count; name++)
        choice->floors[name] = name && !names ? ALL_CHOSEN : NONE_CHOSEN;
    if (names && !choose_names(choice, spans, selection, names, err))
        return false;
    const char *limit = NULL;
    for (const struct filter *filter = selection->options.filters; filter->value; filter++) {
        seen += filter->kind == FILTER_DURING;
        if (filter->kind != FILTER_SLOWER_THAN || seen - (seen > 0) != during)
            continue;
        limit = filter->value;
        if (!raise_floors(choice, spans, limit, err))
            return false;
    }
    if (limit)
        remark_on_slow_spans(choice, spans, selection, names, limit);
    if (limit || names)
        write_condition(choice, spans);
    else
        text_append_string(&choice->sql, "TRUE");
    return !choice->sql.failed || fail_no_memory(err);
}

void span_choice_deinit(struct span_choice *choice)
{
    free(choice->floors);
    text_deinit(&choice->sql);
}
