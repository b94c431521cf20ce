// diff on merged runs: its totals, --absolute, the gate and Markdown.
#include "support/sketch.h"

enum {
    MILLISECOND = 1000000,
};

// A run has 100 samples of `steady`, which weigh a millisecond and `noise` microseconds each, and
// `grown` samples of a millisecond in a function with an awkward name.
static void export_run(struct scratch *scratch, const char *database, uint64_t grown,
                       uint64_t noise)
{
    struct sketch sketch = {scratch, builder_create(&(struct recording_spec){0}), 10, 0x1000, {0}};
    add_event(sketch.builder, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    sketch_start(&sketch);
    for (uint64_t i = 0; i < 100 + grown; i++)
        sketch_sample(&sketch, i < 100 ? "main|steady" : "main|<b>`@x", .time = 1000 + noise + i,
                      .period = MILLISECOND + (i < 100 ? 1000 * noise : 0));
    sketch_export(&sketch, arena_format(&scratch->strings, "--label noise=%d", (int)noise),
                  database);
}

static void export_side(struct scratch *scratch, const char *database, int runs, uint64_t grown)
{
    for (int run = 0; run < runs; run++)
        export_run(scratch, arena_format(&scratch->strings, "run%d.db", run), grown + run % 3,
                   10 * (uint64_t)run);
    scratch_run(scratch, "cpexport -qf -o %s run?.db && rm run?.db", database);
}

static void totals_come_first_but_not_in_a_table_for_programs(void **state)
{
    export_side(*state, "before.db", 3, 49);
    export_side(*state, "after.db", 1, 100);
    const char *totals = "Before: 453 ms of cpu-clock in 3 recordings, 151 ms each\n"
                         "After:  200 ms of cpu-clock in 1 recording (+32.5%)\n\n  Self";
    assert_memory_equal(scratch_run(*state, "cpquery before.db diff after.db"), totals,
                        strlen(totals));
    struct outcome csv = scratch_expect(*state, 0, "cpquery before.db diff after.db --format csv");
    assert_memory_equal(csv.out, "self_change,", strlen("self_change,"));
    assert_contains(csv.err, "cpquery: Before: 453 ms");
}

static void absolute_ranks_by_the_real_change(void **state)
{
    export_side(*state, "before.db", 3, 49);
    export_side(*state, "after.db", 3, 99);
    assert_string_equal(scratch_run(*state,
                                    "cpquery before.db diff after.db --absolute --format csv > "
                                    "rows.csv && sqlite3 :memory: '.import --csv rows.csv rows' "
                                    "'SELECT function, self_before, self_after, total_after, "
                                    "self_spread_before, p_value + 0 < 0.001 FROM rows LIMIT 2'"),
                        "<b>`@x|50000000.0|100000000.0|100000000.0|1000000.0|1\n"
                        "steady|101000000.0|101000000.0|101000000.0|1000000.0|0\n");
    assert_contains(scratch_run(*state, "cpquery before.db diff after.db --absolute"),
                    "+50.0 ms  +100.0%  50.0 ms \xc2\xb1"
                    "2.0%  100 ms \xc2\xb1"
                    "1.0%  <0.001");
    assert_contains(
        scratch_expect(*state, 2, "cpquery before.db diff after.db --absolute --sql").err,
        "--sql cannot");
}

static void a_filter_leaves_the_runs_that_it_selects(void **state)
{
    export_side(*state, "both.db", 3, 0);
    // The first run has no such sample, and is a run all the same.
    assert_contains(scratch_run(*state, "cpquery both.db diff both.db --focus '<b>*'"),
                    "3.00 ms of cpu-clock in 3 recordings, 1.00 ms");
    assert_contains(scratch_run(*state, "cpquery both.db diff both.db --label 'noise=?0'"),
                    " in 2 recordings");
}

static void the_gate_fails_on_growth_beyond_both_limit_and_chance(void **state)
{
    export_side(*state, "before.db", 5, 49);
    export_side(*state, "after.db", 5, 59);
    const char *verdict =
        scratch_expect(*state, 3, "cpquery before.db diff after.db --fail-above 10%%").out;
    assert_contains(verdict, "Regression: <b>`@x, +20.1% (+10.0 ms, p <0.001)\n");
    assert_lacks(verdict, "Regression: the whole");
    static const char *const passing[][3] = {{"before", "after", "25"},
                                             {"after", "before", "1"},
                                             {"before", "before", "0"},
                                             {"before", "after", "10 --min-percent 40"}};
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        assert_contains(scratch_run(*state, "cpquery %s.db diff %s.db --fail-above %s",
                                    passing[i][0], passing[i][1], passing[i][2]),
                        "No regression above");
    assert_contains(
        scratch_expect(*state, 3, "cpquery before.db diff after.db --fail-above 5 --format json")
            .err,
        "Regression: the whole, +6.6%");
    assert_contains(
        scratch_expect(*state, 1, "cpquery before.db diff after.db --fail-above 5 --time 9,").err,
        "nothing to compare");
    assert_contains(
        scratch_expect(*state, 2, "cpquery before.db diff after.db --fail-above much").err,
        "--fail-above needs");
}

static void few_runs_are_told(void **state)
{
    export_side(*state, "one.db", 1, 49);
    export_side(*state, "other.db", 1, 59);
    export_side(*state, "two.db", 2, 49);
    const char *single = scratch_run(*state, "cpquery one.db diff other.db --fail-above 5");
    assert_contains(single, "only the sampling error");
    assert_contains(single, "Within chance: the whole, +6.7%");
    assert_contains(single, "Verdict: inconclusive. Too few runs; about 5 runs on each side");
    assert_contains(
        scratch_expect(*state, 4, "cpquery two.db diff two.db --fail-above 9 --strict").out,
        "Verdict: inconclusive. Too few runs; about 4 runs on each side");
    export_side(*state, "five.db", 5, 49);
    assert_contains(scratch_run(*state, "cpquery five.db diff five.db --fail-above 9 --strict"),
                    "Verdict: passed.");
    assert_contains(
        scratch_expect(*state, 4, "cpquery five.db diff five.db --fail-above 1 --strict").out,
        "The whole may have grown by up to 1.");
    assert_contains(scratch_expect(*state, 2, "cpquery five.db diff five.db --strict").err,
                    "--strict needs --fail-above");
}

static void a_renamed_program_matches_with_ignore_dso(void **state)
{
    export_run(*state, "before.db", 50, 0);
    scratch_run(
        *state,
        "cp before.db after.db && sqlite3 after.db \"UPDATE dso_info SET stable_name = 'app-v2'\"");
    assert_contains(scratch_expect(*state, 0, "cpquery before.db diff after.db").err,
                    "100% of the cost is in functions that match only by name");
    struct outcome matched =
        scratch_expect(*state, 0, "cpquery before.db diff after.db --ignore-dso");
    assert_contains(matched.out, "+0.00  66.67%  66.67%  +0.00  steady\n");
    assert_string_equal(matched.err, "");
    assert_contains(
        scratch_run(*state,
                    "cpquery before.db diff after.db --ignore-dso --sql | sqlite3 before.db"),
        "0.0|66.67|66.67|0.0|66.67|66.67|steady|\n");
}

static void markdown_keeps_names_text(void **state)
{
    export_run(*state, "out.db", 50, 0);
    scratch_run(*state, "sqlite3 out.db \"UPDATE symbols SET name = 'a|b' WHERE name = 'steady'\"");
    assert_string_equal(scratch_run(*state, "cpquery out.db diff out.db -n 2 --format markdown"),
                        "- Before: 150 ms of `cpu-clock` in 1 recording\n"
                        "- After:  150 ms of `cpu-clock` in 1 recording (+0.0%)\n\n"
                        "| Self | Before | After | Total | DSO | Function |\n"
                        "|--:|--:|--:|--:|:--|:--|\n"
                        "| +0.00 | 66.67% | 66.67% | +0.00 | `[JIT]` | `a\\|b` |\n"
                        "| +0.00 | 33.33% | 33.33% | +0.00 | `[JIT]` | `` <b>`@x `` |\n");
    assert_contains(scratch_run(*state, "cpquery out.db folded --format markdown"),
                    "|:--|--:|\n| `` main;<b>`@x `` | 50000000 |\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(totals_come_first_but_not_in_a_table_for_programs),
        scratch_test(absolute_ranks_by_the_real_change),
        scratch_test(a_filter_leaves_the_runs_that_it_selects),
        scratch_test(the_gate_fails_on_growth_beyond_both_limit_and_chance),
        scratch_test(few_runs_are_told),
        scratch_test(a_renamed_program_matches_with_ignore_dso),
        scratch_test(markdown_keeps_names_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
