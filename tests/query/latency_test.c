// The reports on spans and on single waits, each against a naive query.
#include "support/sched_recording.h"
#include "support/sketch.h"
#include "support/sketch_server.h"

#define COLUMNS(list) " --format csv | tr -d '\\r' | tail -n +2 | cut -d, -f" list " | tr , '|'"
#define SUM " | awk '{ sum += $NF } END { printf \"%.0f\\n\", sum }'"
#define SAYS(status, words, part) \
    assert_contains(scratch_expect(*state, status, "cpquery out.db %s", words).err, part)
// Of `span`'s name, by the nearest rank.
#define PERCENTILE(percent, alike)                                                                \
    "(SELECT min(duration) FROM (SELECT duration, cume_dist() OVER (ORDER BY duration) AS part "  \
    "FROM spans_view AS own WHERE NOT open AND name = span.name" alike ") WHERE part >= " percent \
    ")"
#define FIGURES(alike)                                                    \
    "count(*), sum(duration), " PERCENTILE("0.5", alike) ", " PERCENTILE( \
        "0.9",                                                            \
        alike) ", " PERCENTILE("0.99",                                    \
                               alike) ", max(duration) FROM spans_view AS span WHERE NOT open "
#define SLOW "name = 'handle' AND duration > " PERCENTILE("0.9", "")

static void assert_gives(struct scratch *s, const char *words, const char *query)
{
    const char *expected = scratch_query(s, "out.db", "%s", query);
    assert_true(*expected && *expected != '0');
    assert_string_equal(scratch_run(s, "cpquery out.db %s", words),
                        arena_format(&s->strings, "%s\n", expected));
}

static void percentiles_are_exact(void **state)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        sketch_server(*state, seed, "old", "out.db");
        assert_gives(*state, "latency" COLUMNS("1-8"),
                     "SELECT kind, name, " FIGURES("") "GROUP BY name ORDER BY 4 DESC");
        assert_gives(*state, "latency query --by tid --sort max" COLUMNS("3-9"),
                     "SELECT tid, " FIGURES(
                         " AND tid = span.tid") "AND name = 'query' GROUP BY tid ORDER BY 7 DESC");
        assert_gives(*state, "latency handle --where 'tid > 10 AND duration > 3e6'" COLUMNS("3,4"),
                     "SELECT count(*), sum(duration) FROM spans_view WHERE name = 'handle' AND NOT "
                     "open AND tid > 10 AND duration > 3e6");
    }
    assert_gives(*state, "latency --state open" COLUMNS("2,3"),
                 "SELECT name, count(*) FROM spans WHERE open");
    SAYS(0, "latency", "--state open");
    assert_gives(*state, "latency handle | awk '$1 == \"handle\" { sum += $6 } END { print sum }'",
                 "SELECT count(*) FROM spans WHERE name = 'handle' AND NOT open");
}

static void the_longest_lead_back_to_their_time(void **state)
{
    sketch_server(*state, 4, "old", "out.db");
    assert_gives(*state, "latency query --longest 5" COLUMNS("2-5"),
                 "SELECT duration, pid, tid, 'main;serve' FROM spans_view WHERE name = 'query' "
                 "ORDER BY 1 DESC LIMIT 5");
    assert_gives(
        *state, "waits --longest 5 --state sleeping" COLUMNS("2-5"),
        "SELECT duration, pid, tid, stack FROM waits_view JOIN stacks ON stacks.id = call_path_id "
        "WHERE state = 'sleeping' ORDER BY 1 DESC LIMIT 5");
    assert_gives(*state,
                 "folded --off-cpu $(cpquery out.db waits --longest 1 --format csv | "
                 "awk -F, 'NR == 2 { print \"--time\", $1 \",+\" $2 \"ns --tid\", $4 }')" SUM,
                 "SELECT max(duration) FROM waits_view");
}

static void waits_are_split_and_ordered(void **state)
{
    sketch_server(*state, 5, "old", "out.db");
    assert_gives(
        *state, "waits --focus query --by tid,process --sort max" COLUMNS("5-7,10"),
        "SELECT count(*), sum(duration), max(duration), tid FROM waits_view WHERE call_path_id IN "
        "(SELECT call_path_id FROM paths_under WHERE function = 'query') GROUP BY tid ORDER BY 3 "
        "DESC");
    sketch_waits(*state, "cpu-clock", "out.db");
    assert_contains(scratch_run(*state, "cpquery out.db waits --wakers --longest 1 --by pid,cpu"),
                    "woken by worker/11 in hold < work");
    SAYS(2, "waits --sort tid", "use --by tid");
}

static void during_keeps_what_lies_within(void **state)
{
    sketch_server(*state, 6, "old", "out.db");
#define RAN(spans)                                                                          \
    "(SELECT sum(period) FROM sampled WHERE event = 'cpu-clock' AND EXISTS (SELECT 1 FROM " \
    "spans_view AS span "                                                                   \
    "WHERE tid = sampled.tid AND time BETWEEN start_time AND end_time AND " spans "))"
#define WAITED(spans)                                                                          \
    "(SELECT sum(max(0, min(w.end_time, s.end_time) - max(w.start_time, s.start_time))) FROM " \
    "waits AS w "                                                                              \
    "JOIN (SELECT * FROM spans_view AS span WHERE " spans ") AS s USING (thread_id))"
    assert_gives(*state, "folded --during query" SUM, "SELECT " RAN("name = 'query'"));
    assert_gives(*state, "folded --during 'custom:*' --pid 1-99" SUM, "SELECT " RAN("TRUE"));
    assert_gives(*state, "folded --during handle --slower-than 10ms" SUM,
                 "SELECT " RAN("name = 'handle' AND duration > 1e7"));
    assert_gives(*state, "folded --wall --during handle --slower-than p90" SUM,
                 "SELECT " RAN(SLOW) " + " WAITED(SLOW));
    assert_gives(*state,
                 "diff out.db --off-cpu --during handle --after-slower-than p90 --before-rest "
                 "--absolute --format json >rows && "
                 "sqlite3 :memory: \"SELECT printf('%.0f|%.0f', sum(value ->> 'self_before'), "
                 "sum(value ->> 'self_after')) FROM json_each(readfile('rows'))\"",
                 "SELECT " WAITED("name = 'handle'") " - " WAITED(SLOW) ", " WAITED(SLOW));
    SAYS(2, "top --slower-than 1ms", "--during");
    SAYS(2, "top --during handle --slower-than slow", "10ms or p99.9");
    SAYS(1, "top --during handel", "handle");
}

// One thread runs alone for a second, and then four do.
static void elapsed_time_weighs_a_serial_step_in_full(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE, .period = 1000000);
    struct sketch sketch = {*state, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    for (uint64_t tick = 0; tick < 2000; tick++) {
        for (int32_t tid = 10; tid < (tick < 1000 ? 11 : 14); tid++)
            sketch_sample(&sketch, tick < 1000 ? "main|link" : "main|compile", .tid = tid,
                          .time = 1000000 * (tick + 1) + 200000 * (tid - 10), .period = 1000000);
    }
    sketch_export(&sketch, "", "out.db");
    for (const char *const *step = (const char *[]){"link", "compile", NULL}; *step; step++)
        assert_in_range(
            atoll(scratch_run(*state, "cpquery out.db folded --elapsed --focus %s%s", *step, SUM)),
            995000000, 1005000000);
    assert_string_equal(scratch_run(*state, "cpquery out.db timeline --step 1s" COLUMNS("7")),
                        "1.0\n4.0\n");
    assert_string_equal(
        scratch_run(*state, "cpquery out.db timeline --elapsed --step 1s" COLUMNS("7")),
        "1.0\n4.0\n");
    SAYS(1, "latency", "has no spans");
}

static void the_printed_queries_give_the_same_rows(void **state)
{
    static const char *const cases[] = {
        "latency",
        "latency --by thread,function --slower-than p50",
        "latency --during query",
        "latency handle --longest 7 --by package,cpu",
        "waits --longest 7 --during handle",
        "waits --by pid,package --sort count",
        "top --wall --during query,handle --slower-than p90",
        "top --elapsed --by tid",
        "timeline --during handle --step 100ms",
        "timeline --wall --step 100ms",
    };
    sketch_server(*state, 7, "old", "out.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *rows = scratch_run(
            *state, "cpquery out.db %s --format csv | tail -n +2 | tr -d '\\r\"'", cases[i]);
        assert_non_null(strchr(rows, '\n'));
        assert_string_equal(
            scratch_run(
                *state,
                "cpquery out.db %s --sql | sqlite3 -bail -readonly -csv out.db | tr -d '\\r\"'",
                cases[i]),
            rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(percentiles_are_exact),
        scratch_test(the_longest_lead_back_to_their_time),
        scratch_test(waits_are_split_and_ordered),
        scratch_test(during_keeps_what_lies_within),
        scratch_test(elapsed_time_weighs_a_serial_step_in_full),
        scratch_test(the_printed_queries_give_the_same_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
