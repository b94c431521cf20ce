// Where threads waited, and who woke them.
#include "base/embed.h"
#include "query/reports/query.h"
#include "query/select/function_names.h"

#include <inttypes.h>

EMBED_FILE(waits_sql, "sql/reports/waits.sql");
EMBED_FILE(wait_stacks_sql, "sql/reports/parts/wait_stacks.sql");
EMBED_FILE(stack_text_sql, "sql/reports/parts/stack_text.sql");

static const struct text_column columns[] = {
    {"Total", "total_ns", STYLE_DURATION},
    {"Waits", "count", STYLE_COUNT},
    {"Longest", "max_ns", STYLE_DURATION},
    {"State", "marked_state", STYLE_WORD},
    {"Thread", "waiters", STYLE_NAME},
    {"Function < callers", "place", STYLE_CALLERS},
    {0},
};

static const char text_columns[] =
    ", place, state || iif(open, ', ' || iif(samples > 1, open || ' ', '') || 'open', '') "
    "AS marked_state, iif(threads > 1, coalesce(thread || ' x' || threads, threads || ' threads'), "
    "coalesce(thread, '') || '/' || tid) AS waiters, "
    "'woken by ' || coalesce(waker_thread || ' in ', '') || waker_place AS waker";

// The report's whole point is the caller of libc, which is the frame that such a chain skips.
static bool note_frame_pointers(const struct query *query, struct error *err)
{
    int64_t has_such_chains;
    if (!store_number(
            query->store,
            "SELECT 1 FROM recordings WHERE perf_version NOT NULL "
            "AND command_line NOT GLOB '*dwarf*' AND command_line NOT GLOB '*simpleperf*' "
            "AND EXISTS (SELECT 1 FROM call_paths WHERE id > 1)",
            &has_such_chains, err))
        return false;
    if (has_such_chains)
        query->output->note(
            "if libc has no frame pointers, its caller is missing from these stacks; "
            "perf record --call-graph dwarf shows it");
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

// It costs a step for each frame. `path` is a column of the row.
static const char *stack_text(struct query *query, const char *path)
{
    query_define(query, "path", path);
    const char *sql = query_expand(query, stack_text_sql);
    return sql ? sql : "";
}

static const char *data_columns(struct query *query, bool wakers)
{
    const char *own = query_format(query, ",\n       coalesce(%s, nothing_shown) AS stack",
                                   stack_text(query, "path"));
    return !wakers ? own
                   : query_format(query,
                                  "%s, waker_thread, waker_function,\n"
                                  "       coalesce(%s, no_waker_shown) AS waker_stack",
                                  own, stack_text(query, "waker_path"));
}

static bool run(struct query *query, struct error *err)
{
    const struct selection *selection = query->selection;
    bool wakers = query->request->shows_wakers,
         is_text = format_is_for_people(query->request->format);
    struct text hidden = {0};
    symbol_ids_append(&hidden, &selection->hidden);
    query_define(query, "hidden", query_keep(query, &hidden));
    query_define(query, "hides_kernel", selection->options.hides_kernel ? "TRUE" : "FALSE");
    query_define(query, "wakers", wakers ? "TRUE" : "FALSE");
    // Text shows only a part of a stack, and rows that look alike are one.
    query_define(query, "alike", is_text ? "own_place, waker_place" : "own_hash, waker_hash");
    query_define(query, "wait_stacks", query_expand(query, wait_stacks_sql));
    query_define(query, "more_columns", is_text ? text_columns : data_columns(query, wakers));
    return (!wakers || store_require(query->store, STORE_WAKERS, "--", "wakers", err)) &&
           (!is_text || (note_frame_pointers(query, err) && note_open_waits(query, err))) &&
           query_define_items(query, err) &&
           query_print_table(query, waits_sql,
                             &(struct text_layout){.columns = columns, .footnote = "waker"}, err);
}

const struct report waits_report = {
    .name = "waits",
    .summary = "where threads waited, and with --wakers who woke them",
    .takes = TAKES_LIST | TAKES_HIDING | TAKES_WAKERS,
    .needs_single_items = true,
    .text_rows = 30,
    .run = run,
};
