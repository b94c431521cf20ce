// Where threads waited, and who woke them.
#include "base/embed.h"
#include "query/reports/places.h"

#include <inttypes.h>

EMBED_FILE(waits_sql, "sql/reports/waits.sql");

static const char text_columns[] =
    ", place, state || iif(open, ', ' || iif(samples > 1, open || ' ', '') || 'open', '') "
    "AS marked_state, iif(threads > 1, coalesce(thread || ' x' || threads, threads || ' threads'), "
    "coalesce(thread, '') || '/' || tid) AS waiters, "
    "'woken by ' || coalesce(iif(wakers > 1, coalesce(waker_thread || ' x' || wakers, wakers || ' "
    "threads'), "
    "waker_thread || '/' || waker_tid) || ' in ', '') || waker_place AS waker";

// The report's whole point is the caller of libc, which is the frame that such a chain skips.
static bool note_unmended_chains(const struct query *query, struct error *err)
{
    int64_t has_such_chains;
    if (!store_number(
            query->store,
            "SELECT 1 FROM recordings WHERE as_recorded IS NOT 0 AND perf_version NOT NULL "
            "AND command_line NOT GLOB '*dwarf*' AND command_line NOT GLOB '*simpleperf*' "
            "AND EXISTS (SELECT 1 FROM call_paths WHERE id > 1)",
            &has_such_chains, err))
        return false;
    if (has_such_chains)
        query->output->note("these chains are as recorded, so the caller of libc may be missing; "
                            "export the recording again, without --as-recorded");
    return true;
}

// A process that hangs makes no more records, so its last waits look short and rank last.
static bool note_open_waits(struct query *query, struct error *err)
{
    int64_t count;
    if (!store_number(query->store, "SELECT count(*) FROM waits WHERE open", &count, err))
        return false;
    if (count)
        query->output->note("an open wait counts only up to the recording's last record, and may "
                            "have lasted far longer (waits: %" PRId64 ")",
                            count);
    return true;
}

static const char *data_columns(struct query *query, bool wakers)
{
    const char *own = query_format(query, ",\n       coalesce(%s, nothing_shown) AS stack",
                                   query_stack_text(query, "path"));
    return !wakers ? own
                   : query_format(
                         query,
                         "%s, waker_thread, waker_function,\n"
                         "       coalesce(%s, no_waker_shown) AS waker_stack, waker_pid, waker_tid",
                         own, query_stack_text(query, "waker_path"));
}

static bool print_sums(struct query *query, bool is_text, struct error *err)
{
    static const char *const own[] = {"state", "function", "dso", "tid", "thread", NULL};
    const struct order orders[] = {
        {"total", query->selection->options.by_samples ? "samples DESC" : "period DESC"},
        {"count", "samples DESC"},
        {"max", "longest DESC"},
        {0},
    };
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {
        {"Total", "total_ns", STYLE_DURATION}, {"Waits", "count", STYLE_COUNT},
        {"Longest", "max_ns", STYLE_DURATION}, {"State", "marked_state", STYLE_WORD},
        {"Thread", "waiters", STYLE_NAME},
    };
    struct text_column *keys = columns + 5;
    keys[query_define_places(query, own, keys)] =
        (struct text_column){"Function < callers", "place", STYLE_CALLERS};
    // Text shows only a part of a stack, and rows that look alike are one.
    query_define(query, "alike", is_text ? "own_place, waker_place" : "own_hash, waker_hash");
    query_define(query, "more_columns",
                 is_text ? text_columns : data_columns(query, query->request->shows_wakers));
    return query_define_order(query, orders, err) && query_define_items(query, err) &&
           query_print_table(query, waits_sql,
                             &(struct text_layout){.columns = columns, .footnote = "waker"}, err);
}

static bool run(struct query *query, struct error *err)
{
    const struct report_request *request = query->request;
    bool is_text = format_is_for_people(request->format);
    return (!request->shows_wakers ||
            store_require(query->store, STORE_WAKERS, "--", "wakers", err)) &&
           (!is_text || (note_unmended_chains(query, err) && note_open_waits(query, err))) &&
           (request->longest ? query_print_longest(query, "", err)
                             : print_sums(query, is_text, err));
}

const struct report waits_report = {
    .name = "waits",
    .summary = "where threads waited, and with --wakers who woke them",
    .takes = TAKES_LIST | TAKES_HIDING | TAKES_WAKERS | TAKES_KEYS | TAKES_ORDER | TAKES_LONGEST,
    .needs_single_items = true,
    .text_rows = 30,
    .run = run,
};
