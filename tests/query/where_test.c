// The user's SQL in reports, and the keys and hiding that came with it.
#include "support/extension_rig.h"
#include "support/sched_recording.h"
#include "support/sketch.h"

#define PRINTS(words, expected) \
    assert_string_equal(scratch_run(*state, "cpquery out.db %s", words), expected)
#define SAYS(status, words, part) \
    assert_contains(scratch_expect(*state, status, "cpquery out.db %s", words).err, part)
#define COLUMNS(list) " --format csv | tr -d '\\r\"' | tail -n +2 | cut -d, -f" list " | xargs"
#define SUM " | awk '{ sum += $NF } END { print sum + 0 }'"

static void assert_alike(struct scratch *scratch, const char *report, const char *one,
                         const char *other)
{
    const char *expected = scratch_run(scratch, "cpquery out.db %s %s", report, other);
    assert_non_null(strchr(expected, '\n'));
    assert_string_equal(scratch_run(scratch, "cpquery out.db %s %s", report, one), expected);
}

// As text, since the shell and we print numbers alike but quote otherwise.
static void assert_sql_agrees(struct scratch *scratch, const char *words)
{
    const char *rows =
        scratch_run(scratch, "cpquery out.db %s --format csv | tail -n +2 | tr -d '\\r\"'", words);
    assert_non_null(strchr(rows, '\n'));
    assert_string_equal(scratch_run(scratch,
                                    "cpquery out.db %s --sql | " EXTENSIBLE_SHELL
                                    " -bail -readonly -csv -cmd "
                                    "'.load " EXTENSION "' out.db | tr -d '\\r\"'",
                                    words),
                        rows);
}

static void a_condition_is_a_filter_in_every_report(void **state)
{
    static const char *const reports[] = {"top",      "tree",      "callers leaf",       "folded",
                                          "timeline", "processes", "top --by thread,dso"};
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        assert_alike(*state, reports[i], "--where 'pid = 10' --where 'cpu < 3'", "--pid 10 -C 0-2");
        assert_alike(*state, reports[i], "--where \"stack_has(call_path_id, 'walk')\"",
                     "--focus walk");
    }
    assert_alike(*state, "top", "--weight period --format csv", "--format csv");
    assert_alike(*state, "folded", "--weight 1", "--samples");
    assert_alike(*state, "diff out.db", "--before-where 'pid = 10' --after-where 'pid = 20'",
                 "--before-pid 10 --after-pid 20");
    assert_alike(*state, "diff out.db --format csv",
                 "--after-where 'cpu = 0' --before-rest --weight 1",
                 "--after-cpu 0 --before-rest --samples");
    PRINTS("folded --where $' \"Thread\" = \\'worker\\' -- ; )\\r\\n/* ( */;'" SUM, "10\n");
}

// Sums by each value of each column are those of the view.
static void assert_row_is_that_of(struct scratch *scratch, const char *view, const char *options,
                                  const char *rows, const char *weight)
{
    const char *same = scratch_query(scratch, "out.db",
                                     "SELECT group_concat('own.' || name || ' IS %s.' || name, ' "
                                     "AND ') FROM pragma_table_info('%s')",
                                     view, view);
    assert_int_equal(
        atoll(scratch_run(scratch,
                          "cpquery out.db folded %s --where 'EXISTS (SELECT 1 FROM %s AS own WHERE "
                          "%s)'" SUM,
                          options, view, same)),
        scratch_query_number(scratch, "out.db", "SELECT sum(%s) FROM %s %s", weight, view, rows));
}

static void the_row_is_that_of_the_views(void **state)
{
    sketch_example(*state, "", "out.db");
    assert_row_is_that_of(*state, "sampled", "", "WHERE event = 'cpu-clock'", "period");
    PRINTS("folded --where 'period > 10'" SUM, "72\n");
    PRINTS("folded --where 'period < 4'" SUM, "6\n"); // their stack's sum is not
    PRINTS("folded --where \"function = 'leaf'\"" SUM, "64\n");
    sketch_waits(*state, "cpu-clock", "out.db");
    assert_row_is_that_of(*state, "waits_view", "--off-cpu", "", "duration");
}

static void subqueries_reach_every_view(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(*state, "for view in $(sqlite3 out.db \"SELECT name FROM sqlite_schema WHERE type "
                        "= 'view'\"); do all=\"$all (SELECT count(*) FROM $view) +\"; done; "
                        "[[ $(cpquery out.db folded --where 'id = 1' --weight \"$all 0\") == "
                        "\"main;parse;leaf $(sqlite3 out.db \"SELECT $all 0\")\" ]]");
    // The report's own query has a table `stacks` too.
    assert_sql_agrees(*state, "top --hide walk --where \"call_path_id IN (SELECT id FROM stacks "
                              "WHERE stack GLOB '*;leaf')\"");
    scratch_run(*state, "xz -dc \"$PROJECT\"/fixtures/formats/version-1.db.xz > out.db");
    assert_sql_agrees(*state, "top --weight 'period / 2' --where \"seconds > 0 AND call_path_id IN "
                              "(SELECT call_path_id FROM paths_under WHERE function = 'main')\"");
}

static void the_printed_query_gives_the_same_rows(void **state)
{
    static const char *const cases[] = {
        "top --where \"stack_has(call_path_id, 'work')\" --weight 'period * 1.5'",
        "top -e sched:sched_waking --by field:pid,package --weight \"field('pid')\"",
        "tree --by field:prev_state --off-cpu --only-dso '*JIT*'",
        "top --wall --where \"thread = 'worker'\" --hide-dso '*kernel*'",
        "timeline --step 25ms --where 'tid = 10' --weight 7",
        "timeline --step 25ms --off-cpu --weight 'duration / 1000'",
        "diff out.db --off-cpu --after-time +10ms,+50ms --before-rest --weight 'period + 1'",
        "diff out.db --before-where 'tid = 10' --after-weight 1",
        "diff out.db --off-cpu --after-tid 10 --by field:prev_state,dso,function,package",
    };
    sketch_waits(*state, "cpu-clock", "out.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_sql_agrees(*state, cases[i]);
    scratch_run(*state, "cp out.db other.db");
    SAYS(2, "diff other.db --sql --where \"stack_has(call_path_id, 'a')\"", "a second database");
}

static void fields_weigh_and_group(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    PRINTS("top -e sched:sched_switch --by field:prev_state" COLUMNS("3,7"), "3,1 1,2 1,256\n");
    PRINTS("top --off-cpu --by FIELD:prev_state" COLUMNS("4,7"),
           "80000000,1 15000000,2 10000000,256 5000000,\n");
    PRINTS("folded -e sched:sched_switch --weight 'Field ( \"prev_state\" )'" SUM, "261\n");
    PRINTS("folded --off-cpu --where \"field('prev_state') = 2\"" SUM, "15000000\n");
    PRINTS("folded --wall --where \"field('prev_state') = 2\"" SUM, "15000000\n");
    PRINTS("folded -e sched:sched_switch --where \"field('prev_state') > "
           "(SELECT avg(field('prev_state')) FROM sampled)\"",
           "work;hold;timer;schedule 1\n");
    SAYS(0, "top --off-cpu --weight \"field('prev_state')\"",
         "NULL for 1 of 6, which are left out");
    SAYS(1, "top --weight \"field('prev_state')\"",
         "NULL for all the selected samples of cpu-clock; --event chooses another: sched:");
    SAYS(1, "top --weight \"field('prevstate')\"", "nearest: prev_state");
    SAYS(1, "top --by field:prevstate", "nearest: prev_state");
    SAYS(2, "top --weight 'field(count)'", "as in field('count')");
}

static void waits_have_conditions_and_weights(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    assert_alike(*state, "waits", "--where \"state = 'preempted'\"", "--state preempted");
    assert_alike(*state, "top --wall", "--where \"state = 'running'\"", "--state running");
    assert_alike(*state, "timeline", "--where 'tid = 10'", "--tid 10");
    PRINTS("folded --off-cpu --time +35ms,+45ms --where 'duration = 40000000'" SUM, "10000000\n");
    PRINTS("folded --wall --weight 1" SUM, "11\n");
    SAYS(2, "top --where 'duration > 0'", "no such column: duration");
    scratch_run(*state, "cpquery out.db flamegraph --off-cpu --where 'duration > 0' -o out.html");
}

static void a_bad_weight_names_its_sample(void **state)
{
    sketch_example(*state, "", "out.db");
    SAYS(1, "top --weight \"iif(id = 3, '12', 1)\"", "out.db: --weight of sample 3 is text: 12");
    SAYS(1, "top --weight \"x'00'\"", "sample 1 is a blob");
    SAYS(1, "tree --weight 'period - 10'", "sample 4 is negative: -2");
    SAYS(1, "top --weight -0.1", "sample 1 is negative");
    SAYS(1, "top --weight 'period << 57'", "sample 3 overflows the sum");
    SAYS(1, "top --weight 'period * (1 << 62)'", "sample 1 overflows: 1.8");
    SAYS(1, "top --weight 'period / 1e3'", "sample 1 is too fine for reports");
    PRINTS("folded --weight 'period - 10' --where 'period >= 10'" SUM, "42\n");
    PRINTS("folded --weight 'period * 1000.01'" SUM, "100000\n");
    PRINTS("folded --weight '9223372036854775807 * (id = 1)' | grep -v ' 0$'",
           "main;parse;leaf 9223372036854775807\n");
    SAYS(2, "top --weight 1 --samples", "choose one");
    SAYS(2, "top --weight 1 --weight 2", "given twice");
}

static void sql_stays_in_its_place(void **state)
{
    static const char *const cases[][2] = {
        {"1) OR (1", "must be one expression, but goes on: ) OR (1"},
        {"1; DROP TABLE samples", "must be one expression"},
        {"(1", "does not close a bracket"},
        {"1 /* a", "does not close a quote or a comment"},
        {"[pid = 1", "does not close a quote"},
        {" -- a", "is empty"},
        {"1 UNION SELECT 2", "syntax error"},
        {"DELETE FROM samples", "syntax error"},
        {"sum(period)", "misuse of aggregate"},
        {"pid = :pid", "has a parameter"},
        {"symbol_id", "no such column: symbol_id"},
        {"(SELECT 1 FROM items)", "no such table: items"},
        {"thread = \"worker\"", "single quotes"},
        {"load_extension(1)", "failed: not authorized"},
        {"stack_has(-pid, 1)", "has no call path -10"},
    };
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scratch_expect(*state, 2, "cpquery out.db top --%s '%s'",
                                       i % 2 ? "weight" : "where", cases[i][0])
                            .err,
                        cases[i][1]);
}

static void frames_go_by_dso_or_unless_they_match(void **state)
{
    sketch_example(*state, "", "out.db");
    assert_alike(*state, "tree", "--hide-dso '*kernel*'", "--no-kernel");
    assert_alike(*state, "tree", "--only-dso '*JIT*'", "--no-kernel");
    PRINTS("folded --only 'w*' --only parse",
           "[hidden] 10\nparse 58\nwalk 12\nwalk;walk;walk 20\n");
    PRINTS("folded --only parse --only-dso '*kernel*' --hide entry",
           "[hidden] 42\nparse 48\nparse;copy 10\n");
    SAYS(0, "top --only-dso nothing", "--only-dso 'nothing' matches no DSO");
    SAYS(2, "processes --only main", "does not take --only");
}

static void a_package_counts_once_a_sample(void **state)
{
    struct sketch sketch = {*state, builder_create(&(struct recording_spec){0}), 10, 0x100000, {0}};
    sketch_start(&sketch);
    sketch_sample(&sketch, "main|app::run|std::sort|app::less", .period = 5);
    sketch_sample(&sketch, "main|app::run|std::sort", .period = 3);
    sketch_sample(&sketch, "main", .period = 2);
    sketch_export(&sketch, "", "out.db");
    PRINTS("top --by package" COLUMNS("4,6,7"), "5,8,app 3,8,std 2,10,\n");
    assert_sql_agrees(*state, "top --by package");
    assert_sql_agrees(*state, "tree --by package");
    PRINTS("diff out.db --after-where 'period < 5' --by package" COLUMNS("2,3,5-"),
           "50.0,0.0,80.0,60.0,app 30.0,60.0,80.0,60.0,std 20.0,40.0,100.0,100.0,\n");
}

// A run has several series here, and still counts once.
static void a_gate_judges_groups(void **state)
{
    for (int run = 0; run < 12; run++) {
        struct sketch sketch = {
            *state, builder_create(&(struct recording_spec){0}), 10, 0x100000, {0}};
        sketch_start(&sketch);
        for (int i = 0; i < 200; i++)
            sketch_sample(&sketch, "main", .cpu = i % 2,
                          .period = 1000 + run % 6 + (run >= 6 && i % 2 ? 900 : 0));
        sketch_export(&sketch, "",
                      arena_format(&sketch.scratch->strings, "%c%d.db", "ba"[run / 6], run));
    }
    scratch_run(*state, "cpexport -q -o out.db b*.db && cpexport -q -o new.db a*.db");
    const char *report =
        scratch_expect(*state, 3, "cpquery out.db diff new.db --by cpu --fail-above 5").out;
    assert_contains(report, "in 6 recordings, 200 us");
    assert_contains(report, "Regression: cpu 1, +89.8%");
    assert_lacks(report, "cpu 0");
    SAYS(2, "diff a6.db --by pid", "use --by process");
    SAYS(2, "diff new.db --by dso --ignore-dso", "does not go with --by");
}

static void files_have_keys_and_weights(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    scratch_run(*state, "cpquery out.db diff out.db --off-cpu --by field:prev_state -o out.html");
    assert_contains(
        scratch_run(
            *state,
            "cpquery out.db pprof --off-cpu --by field:prev_state -o - | zcat | strings -3"),
        "(none)");
    for (int is_of_waits = 0; is_of_waits < 2; is_of_waits++) {
        const char *words =
            scratch_run(*state, "cpquery out.db pprof %s --weight 7 -o - | zcat | strings",
                        is_of_waits ? "--off-cpu" : "");
        assert_contains(words, "units");
        assert_lacks(words, "nanoseconds");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_condition_is_a_filter_in_every_report),
        scratch_test(the_row_is_that_of_the_views),
        scratch_test(subqueries_reach_every_view),
        scratch_test(the_printed_query_gives_the_same_rows),
        scratch_test(fields_weigh_and_group),
        scratch_test(waits_have_conditions_and_weights),
        scratch_test(a_bad_weight_names_its_sample),
        scratch_test(sql_stays_in_its_place),
        scratch_test(frames_go_by_dso_or_unless_they_match),
        scratch_test(a_package_counts_once_a_sample),
        scratch_test(a_gate_judges_groups),
        scratch_test(files_have_keys_and_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
