// perf script text and folded stacks: their forms, their faults, and what they lack.
#include "support/scratch.h"

#define SCRIPT "\"$PROJECT\"/fixtures/fuzz/perf_script/forms"
#define FOLDED "\"$PROJECT\"/fixtures/fuzz/folded/forms"
#define ROWS                                                                                     \
    "SELECT event, thread, pid, tid, cpu, time, period, function, dso, stack FROM sampled LEFT " \
    "JOIN "                                                                                      \
    "stacks ON stacks.id = call_path_id ORDER BY sampled.id"

static const char *rows_of(struct scratch *s, const char *command)
{
    scratch_run(s, "%s | cpexport -qf - out.db", command);
    return scratch_query(s, "out.db", ROWS);
}

static void names_may_hold_anything(void **state)
{
    assert_string_equal(
        rows_of(*state, "cat " SCRIPT),
        "cpu-clock|Web Content (2)|4711|4712|3|100000100000|1000|operator() "
        "(int)|app|main;operator() (int)\n"
        "cpu-clock|Web Content "
        "(2)|4711|4712|3|100001100000|2000|do_fault|[kernel.kallsyms]|main;outer;inner;do_fault\n"
        "cpu-clock|[worker:1]|20|20|0|100002100000|4000|Ljava/util/List;::size|[JIT] tid 20|\n"
        "sched:sched_switch|sh|21|21|1|100003100000|1|schedule|[kernel.kallsyms]|unknown;schedule");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT hostname, input_format FROM recordings; "
                      "SELECT value FROM sample_fields WHERE name GLOB 'prev_*' ORDER BY id"),
        "build 7|perf script\na b\n21\nS");
}

static void folded_stacks_keep_their_marks(void **state)
{
    rows_of(*state, "cat " FOLDED);
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT event, period, dso, stack FROM sampled JOIN stacks "
                                      "ON stacks.id = call_path_id ORDER BY sampled.id"),
                        "samples|12|[kernel.kallsyms]|main;parse the input;read\n"
                        "samples|5|[JIT]|main;com/shop/Cart.add;size\n"
                        "samples|3|[kernel.kallsyms]|main;parse the input;read\n"
                        "samples|2|unknown|main 7");
    scratch_run(*state, "for it in flamegraph pprof firefox 'diff out.db'; do cpquery out.db $it "
                        "-o - > file || exit; done; "
                        "for it in info top tree folded 'callers read' 'top --by package,dso'; do "
                        "cpquery out.db $it || exit; done");
    static const char *const lacks[][2] = {
        {"timeline", "times"}, {"top --by thread", "threads"}, {"waits", "imported"}};
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        assert_contains(scratch_expect(*state, 1, "cpquery out.db %s", lacks[i][0]).err,
                        lacks[i][1]);
}

static void the_way_of_saving_changes_nothing(void **state)
{
    static const char *const ways[] = {"sed 's/$/\\r/'", "sed '1s/^/\\xef\\xbb\\xbf/'",
                                       "sed G",          "sed 's/$/  /'",
                                       "expand",         "gzip",
                                       "head -c -1",     "tr '\\n' '\\r'"};
    struct scratch *s = *state;
    for (const char *const *file = (const char *[]){SCRIPT, FOLDED, NULL}; *file; file++) {
        const char *clean = rows_of(s, arena_format(&s->strings, "cat %s", *file));
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            assert_string_equal(rows_of(s, arena_format(&s->strings, "%s < %s", ways[i], *file)),
                                clean);
    }
}

static void unreadable_lines_are_counted_or_refused(void **state)
{
    const char *told =
        scratch_expect(*state, 0, "sed '3i no count here' " FOLDED " > f && cpexport f out.db").err;
    assert_contains(told, "Skipped 1 line");
    assert_contains(told, "line 3");
    static const char *const cases[][2] = {
        {"printf 'a;b 1\\nc;d 1.5\\ne;f 2.5\\n'", "in: 2 of 3 lines are not a stack and a count"},
        {"echo some words", "in: is text, but has no sample"},
        {"printf 'a;b 1 2\\na;c 3 4\\n'", "difffolded.pl"},
        {"printf 'a 9223372036854775807\\nb 1\\n'", "in: line 2: the weights add up"},
        {"seq -s';' 70000 | sed 's/$/ 1/'", "limit of 65536 frames"},
        {"echo 'a;b 1' | iconv -t UTF-16", "UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scratch_expect(*state, 1, "%s > in; cpexport in bad.db", cases[i][0]).err,
                        cases[i][1]);
    scratch_run(*state, "test ! -e bad.db");
}

static void text_of_a_recording_gives_its_stacks_and_periods(void **state)
{
    scratch_run(
        *state,
        "cc -O1 -g -fno-omit-frame-pointer -o 'my (app)' \"$PROJECT\"/fixtures/programs/spin.c");
    scratch_record(*state, "-e cpu-clock:u -g --sample-cpu './my (app)' 100");
    const char *report = "cpquery out.db folded --focus main --only-dso 'my (app)' --by thread,tid";
    const char *truth =
        scratch_run(*state, "cpexport -q --as-recorded perf.data out.db && %s", report);
    assert_contains(truth, "main;");
    static const char *const options[] = {"", "--header -F +pid", "--ns -F -cpu,-symoff",
                                          "-F +srcline", "-F -time"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_string_equal(
            scratch_run(*state, "perf script %s | cpexport -qf - out.db && %s", options[i], report),
            truth);
}

static void formats_mix_in_a_merge(void **state)
{
    scratch_run(*state, "gzip < " FOLDED " > folded.gz && cpexport -q -o out.db folded.gz " SCRIPT
                        " \"$PROJECT\"/fixtures/demo/perf.data " FOLDED);
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT input_format, sum(samples) FROM recordings JOIN recording_events ON "
                      "recording_id = recordings.id GROUP BY recordings.id"),
        "folded|4\nperf script|4\nperf.data|430");
    assert_contains(scratch_expect(*state, 1,
                                   "demo=\"$PROJECT\"/fixtures/demo/perf.data; cpexport -q "
                                   "--inline \"$demo\" a.db && cpexport -q \"$demo\" b.db && "
                                   "cpexport -o mixed.db folded.gz a.db b.db")
                        .err,
                    "b.db: differs from a.db in the export option --inline");
}

// As one sample each, two rows would show nothing; as the samples that they sum, they do.
static void the_gate_counts_the_samples_in_a_row(void **state)
{
    scratch_run(*state, "for run in 1 2 3 4 5; do echo \"main;f 1000$run\" > a$run; echo \"main;f "
                        "1200$run\" > b$run; done; "
                        "cpexport -q -o a.db a? && cpexport -q -o b.db b?");
    assert_contains(scratch_expect(*state, 3, "cpquery a.db diff b.db --fail-above 5%%").out,
                    "Regression: f, +20.0%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(names_may_hold_anything),
        scratch_test(folded_stacks_keep_their_marks),
        scratch_test(the_way_of_saving_changes_nothing),
        scratch_test(unreadable_lines_are_counted_or_refused),
        scratch_test(text_of_a_recording_gives_its_stacks_and_periods),
        scratch_test(formats_mix_in_a_merge),
        scratch_test(the_gate_counts_the_samples_in_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
