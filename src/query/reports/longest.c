// The longest single waits or spans, each with its time.
#include "base/embed.h"
#include "query/formats/pasted_time.h"
#include "query/reports/places.h"

#include <inttypes.h>

EMBED_FILE(longest_sql, "sql/reports/longest.sql");

static void define_columns(struct query *query, bool are_spans)
{
    bool for_people = format_is_for_people(query->request->format);
    struct text start = {0};
    append_pasted_time(&start, "row.time", "recordings", for_people);
    query_define(query, "start", query_keep(query, &start));
    query_define(query, "stack", for_people ? "frame.place" : query_stack_text(query, "row.path"));
    const char *more = are_spans ? ", row.kind, row.name, result" : ", open";
    if (query->request->shows_wakers)
        more = query_format(
            query,
            "%s, waker_pid, waker_tid, waker_thread, waker.function AS waker_function,\n"
            "       coalesce(%s, no_waker_shown) AS waker_stack",
            more, for_people ? "waker.place" : query_stack_text(query, "waker_path"));
    query_define(query, "more_columns", more);
}

bool query_print_longest(struct query *query, const char *only, struct error *err)
{
    static const char *const own[] = {"pid", "tid", "thread", "state", "recording", NULL};
    bool are_spans = query->selection->options.weighing == WEIGH_SPANS;
    int64_t recordings;
    if (!store_number(query->store, "SELECT count(*) FROM recordings", &recordings, err))
        return false;
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {
        {"Start", "start", STYLE_WORD},
        {"Length", "duration_ns", STYLE_LATENCY},
        {are_spans ? "Name" : "State", "what", STYLE_WORD},
        {"Thread", "who", STYLE_NAME},
    };
    struct text_column *column = columns + 4;
    if (recordings > 1)
        *column++ = (struct text_column){"Recording", "recording", STYLE_NAME};
    column += query_define_places(query, own, column);
    *column = (struct text_column){"Function < callers", "stack", STYLE_CALLERS};
    define_columns(query, are_spans);
    query_define(query, "only", only);
    query_define(query, "limit", query_format(query, "%" PRIu64, query->request->longest));
    query_define(query, "thread", key_named("thread")->sql);
    query_define(query, "recording", key_named("recording")->sql);
    bool wakers = query->request->shows_wakers;
    query_define(
        query, "for_people",
        !format_is_for_people(query->request->format)
            ? ""
            : query_format(query,
                           ", coalesce(thread, '') || '/' || tid AS who, %s AS what, %s AS waker",
                           are_spans ? "name || iif(state = 'ok', '', ', ' || state)"
                                     : "state || iif(open, ', open', '')",
                           wakers ? "'woken by ' || coalesce(waker_thread || '/' || waker_tid || ' "
                                    "in ', '') || waker_stack"
                                  : "NULL"));
    return query_define_items(query, err) &&
           query_print_table(query, longest_sql,
                             &(struct text_layout){.columns = columns, .footnote = "waker"}, err);
}
