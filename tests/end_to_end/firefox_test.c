// Reads the JSON of `cpquery firefox` with SQLite. tests/full has the viewer itself load it.
#include "support/sched_recording.h"
#include "support/sketch.h"
#include "support/sketch_server.h"

// The profile's tables as views, with each stack spelled out as `cpquery folded` does.
static const char views[] =
    "CREATE TABLE p AS SELECT CAST(readfile('p.json') AS TEXT) AS j;\n"
    "CREATE VIEW shared AS SELECT j -> 'shared' AS s FROM p;\n"
    "CREATE VIEW frames AS SELECT key AS id, value AS func,\n"
    "  s -> 'stringArray' ->> (s -> 'funcTable' -> 'name' ->> value) AS name,\n"
    "  s -> 'frameTable' -> 'line' ->> key AS line,\n"
    "  s -> 'frameTable' -> 'inlineDepth' ->> key AS depth,\n"
    "  s -> 'stringArray' ->> (s -> 'sources' -> 'filename' ->>\n"
    "    (s -> 'funcTable' -> 'source' ->> value)) AS file,\n"
    "  j -> 'libs' -> (s -> 'funcTable' -> 'resource' ->> value) ->> 'name' AS lib,\n"
    "  j -> 'meta' -> 'categories' -> (s -> 'frameTable' -> 'category' ->> key) ->> 'name'\n"
    "    AS category FROM p, shared, json_each(s, '$.frameTable.func');\n"
    "CREATE TABLE nodes AS SELECT key AS id, s -> 'stackTable' -> 'prefix' ->> key AS prefix,\n"
    "  iif(name GLOB 'unknown@0x*', 'unknown', name) AS name\n"
    "  FROM shared, json_each(s, '$.stackTable.frame') JOIN frames ON frames.id = value;\n"
    "CREATE TABLE stacks AS WITH RECURSIVE stacks AS (\n"
    "  SELECT id, name AS stack FROM nodes WHERE prefix IS NULL UNION ALL\n"
    "  SELECT nodes.id, stack || ';' || name FROM stacks JOIN nodes ON prefix = stacks.id)\n"
    "  SELECT * FROM stacks;\n"
    "CREATE VIEW threads AS SELECT value AS t, value ->> 'name' AS thread, value ->> 'pid' AS "
    "pid,\n"
    "  value ->> 'tid' AS tid FROM p, json_each(j, '$.threads');\n"
    "CREATE VIEW samples AS SELECT thread, tid, key, stack, t -> 'samples' -> 'time' ->> key\n"
    "  AS time, (t -> 'samples' -> 'weight' ->> key) *\n"
    "  iif(t -> 'samples' ->> 'weightType' = 'tracing-ms', 1e6, 1) AS weight\n"
    "  FROM threads, json_each(t, '$.samples.stack') JOIN stacks ON stacks.id = value;\n"
    "CREATE VIEW markers AS SELECT thread, value AS data, stack,\n"
    "  s -> 'stringArray' ->> (t -> 'markers' -> 'name' ->> key) AS name,\n"
    "  t -> 'markers' -> 'startTime' ->> key AS start, t -> 'markers' -> 'endTime' ->> key AS "
    "stop\n"
    "  FROM shared, threads, json_each(t, '$.markers.data')\n"
    "  LEFT JOIN stacks ON stacks.id = value ->> '$.cause.stack';\n";

// Returns the remarks.
static const char *convert(struct scratch *scratch, const char *options)
{
    scratch_write_text(scratch, "views.sql", views);
    return scratch_expect(scratch, 0,
                          "cpquery out.db firefox %s -o p.json.gz && zcat p.json.gz > p.json && "
                          "rm -f p.db && sqlite3 -bail p.db < views.sql",
                          options)
        .err;
}

static void assert_rows(struct scratch *scratch, const char *query, const char *rows)
{
    assert_string_equal(scratch_query(scratch, "p.db", "%s", query), rows);
}

static void assert_weighs_as_folded(struct scratch *scratch, const char *options)
{
    convert(scratch, options);
    const char *folded =
        scratch_run(scratch, "cpquery out.db folded %s > f && LC_ALL=C sort f", options);
    assert_true(*folded);
    assert_string_equal(scratch_run(scratch, "sqlite3 p.db \"SELECT printf('%%s %%.0f', stack, "
                                             "sum(weight)) FROM samples GROUP BY stack\" | "
                                             "LC_ALL=C sort"),
                        folded);
    assert_rows(scratch,
                "SELECT count(*) FROM (SELECT time < lag(time) OVER (PARTITION BY tid ORDER BY "
                "key) AS goes_back FROM samples) WHERE goes_back",
                "0");
}

static void stacks_weigh_as_in_the_other_reports(void **state)
{
    static const char *const options[] = {
        "", "-e page-faults", "--comm child", "--no-kernel", "--hide walk", "--focus leaf"};
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_weighs_as_folded(*state, options[i]);
    assert_contains(convert(*state, ""), "ignores weights");
    assert_lacks(convert(*state, "--tid 10"), "ignores weights");
    assert_contains(convert(*state, "--pid 999"), "no samples of cpu-clock:pH were selected");
    assert_rows(*state, "SELECT count(*) FROM threads", "0");
}

static void waits_and_tracepoints_are_markers(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    assert_weighs_as_folded(*state, "--off-cpu");
    assert_weighs_as_folded(*state, "--wall");
    assert_weighs_as_folded(*state, "");
    assert_rows(*state,
                "SELECT name, round(start), round(stop), stack FROM markers "
                "WHERE thread = 'worker' AND data ->> 'type' = 'Wait'",
                "blocked|0.0|5.0|\n"
                "preempted|40.0|50.0|work;hold;timer;schedule\n"
                "uninterruptible|85.0|100.0|work;save;fsync;schedule");
    assert_rows(*state,
                "SELECT round(start), data ->> 'prev_state', stack FROM markers "
                "WHERE thread = 'worker' AND name = 'sched:sched_switch'",
                "40.0|256|work;hold;timer;schedule\n85.0|2|work;save;fsync;schedule");
    assert_rows(*state,
                "SELECT name, category FROM frames WHERE name IN ('fsync', 'save') ORDER BY 1",
                "fsync|Kernel\nsave|JIT");
    convert(*state, "--focus save --no-kernel");
    assert_rows(*state, "SELECT name, stack FROM markers",
                "uninterruptible|work;save\nsched:sched_switch|work;save");
}

static void equal_pids_of_two_hosts_stay_apart(void **state)
{
    sketch_waits(*state, "cpu-clock", "a.db");
    sketch_waits(*state, "cycles", "b.db");
    scratch_run(*state, "cpexport -o out.db a.db b.db");
    assert_weighs_as_folded(*state, "--wall");
    assert_rows(*state,
                "SELECT count(DISTINCT pid), count(DISTINCT tid), "
                "count(DISTINCT t ->> 'processName') FROM threads",
                "2|4|2");
}

static void samples_without_times_are_spread_out(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(*state, "forge out.db 'UPDATE samples SET time = -1; "
                        "UPDATE recordings SET first_time = NULL, last_time = NULL'");
    assert_contains(convert(*state, ""), "samples have no time");
    assert_weighs_as_folded(*state, "");
    assert_rows(*state, "SELECT count(DISTINCT time) = count(*), min(time) FROM samples", "1|0.0");
}

static void format_1_is_read(void **state)
{
    scratch_run(*state, "xzcat \"$PROJECT\"/fixtures/formats/version-1.db.xz > out.db");
    convert(*state, "");
    assert_rows(*state, "SELECT DISTINCT lib, category FROM frames WHERE name = 'compare_words'",
                "words|User");
}

static void frames_have_lines_and_inlining(void **state)
{
    scratch_write_text(*state, "a.c",
                       "static volatile long sum;\n"
                       "static inline __attribute__((always_inline)) void inner(void)\n"
                       "{ for (long i = 0; i < 100000000; i++) sum += i; }\n"
                       "int main(void) { inner(); }\n");
    scratch_run(*state, "cc -O1 -g -o a a.c");
    scratch_record(*state, "-g ./a");
    scratch_run(*state, "cpexport --inline --lines perf.data out.db");
    convert(*state, "");
    assert_rows(*state,
                "SELECT DISTINCT name, line, depth, file GLOB '*a.c', lib, category FROM frames "
                "WHERE name IN ('inner', 'main') AND line > 2 ORDER BY 1",
                "inner|3|1|1|a|User\nmain|4|0|1|a|User");
}

static void spans_are_markers(void **state)
{
    sketch_server(*state, 1, "old", "out.db");
    convert(*state, "--tid 11");
    assert_rows(*state,
                "SELECT name, count(*), CAST(round(1e6 * sum(stop - start)) AS INTEGER), stack "
                "FROM markers "
                "WHERE data ->> 'type' = 'Span' GROUP BY 1",
                scratch_query(*state, "out.db",
                              "SELECT name, count(*), sum(duration), 'main;serve' "
                              "FROM spans_view WHERE tid = 11 GROUP BY 1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(spans_are_markers),
        scratch_test(stacks_weigh_as_in_the_other_reports),
        scratch_test(waits_and_tracepoints_are_markers),
        scratch_test(equal_pids_of_two_hosts_stay_apart),
        scratch_test(samples_without_times_are_spread_out),
        scratch_test(format_1_is_read),
        scratch_test(frames_have_lines_and_inlining),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
