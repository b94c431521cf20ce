// cpquery on real recordings, against perf's own report and probe.
#include "support/scratch.h"

#include <math.h>

static const char *const phase_functions[] = {"main", "fast", "slow", "touch"};

// The first number of a function's line; 0 if perf has no line for it.
static double perf_share(struct scratch *scratch, const char *event, const char *function)
{
    return strtod(
        scratch_run(scratch,
                    "awk '/^# Samples:/ {on = /%s/} on && $NF == \"%s\" {print $1}' report", event,
                    function),
        NULL);
}

static void shares_equal_perf_report(void **state)
{
    static const char *const events[] = {"page-faults", "cpu-clock"};
    static const char *const modes[] = {"--no-children", "--children"}; // CSV columns 1 and 2
    scratch_run(*state, "gcc \"$PROJECT\"/fixtures/programs/two_phases.c -o app");
    scratch_record(*state, "-g -F 999 -e alignment-faults,page-faults,cpu-clock ./app");
    scratch_run(*state, "cpexport -q --as-recorded perf.data out.db");
    assert_true(scratch_query_number(*state, "out.db",
                                     "SELECT count(DISTINCT period) FROM samples WHERE id") > 5);
    assert_contains(scratch_expect(*state, 0, "cpquery out.db top").err, "showing page-faults");

    for (int mode = 0; mode < 2; mode++) {
        scratch_run(*state, "perf report --stdio -g none --sort sym %s > report", modes[mode]);
        for (size_t e = 0; e < COUNT_OF(events); e++) {
            assert_true(perf_share(*state, events[e], "touch") > 5);
            for (size_t f = 0; f < COUNT_OF(phase_functions); f++) {
                const char *ours = scratch_run(
                    *state,
                    "cpquery out.db top -e %s --format csv | awk -F, '$7 == \"%s\" {print $%d}'",
                    events[e], phase_functions[f], mode + 1);
                double theirs = perf_share(*state, events[e], phase_functions[f]);
                assert_true(fabs(strtod(ours, NULL) - theirs) < 0.011); // each rounds its own way
            }
        }
    }
}

static void groups_equal_perf_report(void **state)
{
    scratch_run(*state, "gcc \"$PROJECT\"/fixtures/programs/two_phases.c -o app && cp app other");
    scratch_record(*state, "-g sh -c './app; ./other'");
    scratch_run(*state, "cpexport -q perf.data out.db");
    const char *ours =
        scratch_run(*state, "cpquery out.db top --by thread,dso --format csv | tr -d '\\r' | "
                            "awk -F, 'NR > 1 && $3 {print $3, $4, $7, $8}' | sort");
    assert_contains(ours, " other other\n");
    assert_string_equal(
        ours,
        scratch_run(
            *state,
            "perf report --stdio -g none --no-children --sort comm,dso -n --show-total-period | "
            "awk '/^ / {print $2, $3, $4, $5}' | sort"));
}

static void lines_have_self_and_total(void **state)
{
    scratch_run(*state, "gcc -g \"$PROJECT\"/fixtures/programs/two_phases.c -o app");
    scratch_record(*state, "-g ./app");
    scratch_run(*state, "cpexport -q --lines perf.data out.db");
    const char *first = scratch_run(*state, "cpquery out.db lines main --sort total | sed -n 1,4p");
    assert_contains(first, "Lines of main in app\n");
    assert_contains(first, "/two_phases.c:34  slow(2);\n");
    assert_contains(first, "/two_phases.c:33  fast();\n");
    assert_contains(scratch_run(*state, "cpquery out.db tree --width 200"), " two_phases.c:34 ");

    // The recursive call is on some stacks twice, and counts once.
    assert_string_equal(
        scratch_run(*state, "cpquery out.db lines slow --format csv | awk -F, '$8 == 27 "
                            "{printf \"%%s\", $5}'"),
        scratch_query(*state, "out.db",
                      "SELECT count(*) FROM samples WHERE id AND EXISTS (WITH RECURSIVE up (id) AS "
                      "(SELECT call_path_id UNION SELECT parent_id FROM up JOIN call_paths USING "
                      "(id)) SELECT 1 FROM up JOIN call_path_lines USING (id) WHERE line = 27 AND "
                      "file GLOB '*two_phases.c')"));
}

// Two units that each have a static `helper`, and a C++ operator.
static void record_twins(struct scratch *scratch, const char *options, const char *program)
{
    scratch_write_text(scratch, "unit.c",
                       "static void helper(void) { for (volatile int i = 0; i < 2e7; i++); }\n"
                       "void UNIT(void) { helper(); }\n");
    scratch_write_text(scratch, "main.cpp",
                       "extern \"C\" void one(), two();\n"
                       "struct Sum { void operator+(int) { one(); two(); } };\n"
                       "int main() { Sum() + 1; }\n");
    scratch_run(scratch,
                "gcc -c -DUNIT=one unit.c -o 1.o && gcc -c -DUNIT=two unit.c -o 2.o && "
                "g++ %s main.cpp 1.o 2.o -o '%s'",
                options, program);
    scratch_record(scratch, arena_format(&scratch->strings, "-g './%s'", program));
    scratch_run(scratch, "cpexport -qf perf.data out.db");
}

static void probes_equal_perf_probe(void **state)
{
    static const char *const links[] = {"-pie", "-no-pie"};
    static const char *const places[] = {"helper", "helper+4", "one+0x1"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        record_twins(*state, links[i], "my-app");
        for (size_t j = 0; j < COUNT_OF(places); j++)
            assert_string_equal(
                scratch_run(*state, "cpquery out.db probe %s | cut -d' ' -f2", places[j]),
                scratch_run(*state, "perf probe -x \"$PWD\"/my-app -D %s | cut -d' ' -f2",
                            places[j]));
    }
    assert_string_equal(scratch_run(*state, "cpquery out.db probe helper | cut -d' ' -f1"),
                        "p:probe_my/helper\np:probe_my/helper_1\n");
    const char *line = scratch_run(*state, "cpquery out.db probe Sum::operator++1");
    assert_contains(line, "p:probe_my/Sum_operator /");
    assert_string_equal(scratch_run(*state, "cpquery out.db probe _ZN3SumplEi+1"), line);
    assert_contains(scratch_run(*state, "cpquery out.db probe one --sql | sqlite3 out.db"),
                    "my-app");

    assert_contains(scratch_expect(*state, 1, "cpquery out.db probe one+09999").err,
                    "past its end");
    struct outcome past = scratch_expect(*state, 1, "cpquery out.db probe one+4096");
    assert_contains(past.err, "the offset is past its end");
    assert_contains(scratch_run(*state, "g++ -O1 main.cpp 1.o 2.o -o my-app && "
                                        "cpquery out.db probe one 2>&1"),
                    "my-app is now another build");
}

static void assert_no_probe(struct scratch *scratch, const char *name, const char *reason)
{
    struct outcome outcome = scratch_expect(scratch, 1, "cpquery out.db probe %s", name);
    assert_contains(outcome.err, reason);
    assert_string_equal(outcome.out, "");
}

static void probe_says_why_there_is_no_line(void **state)
{
    record_twins(*state, "", "my app");
    assert_no_probe(*state, "helper", "cannot hold its file's path");
    scratch_run(*state, "sqlite3 out.db \"UPDATE dsos SET short_name = '[vdso]', "
                        "long_name = '[vdso]' WHERE short_name = 'my app'\"");
    assert_no_probe(*state, "helper", "it is in the vdso");

    scratch_run(*state, "gcc -g -O1 \"$PROJECT\"/fixtures/programs/inlined.c -o inlined");
    scratch_record(*state, "-g ./inlined");
    scratch_run(*state, "cpexport -qf --inline perf.data out.db");
    assert_contains(scratch_run(*state, "cpquery out.db callers 'inner (inlined)'"),
                    "  outer (inlined)\n");
    assert_no_probe(*state, "inner", "it is inlined");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(shares_equal_perf_report),        scratch_test(groups_equal_perf_report),
        scratch_test(lines_have_self_and_total),       scratch_test(probes_equal_perf_probe),
        scratch_test(probe_says_why_there_is_no_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
