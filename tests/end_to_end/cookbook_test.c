// Runs every file of sql/cookbook as a user would, on databases whose answers are known.
#include "support/sched_recording.h"
#include "support/sketch.h"

// `settings` are more arguments for the shell.
static const char *ask(struct scratch *scratch, const char *question, const char *settings)
{
    return scratch_run(scratch,
                       "sqlite3 -bail -readonly %s out.db < \"$PROJECT\"/sql/cookbook/%s.sql",
                       settings, question);
}

static void questions_on_the_example(void **state)
{
    static const char *const answers[][3] = {
        {"top_functions", "",
         "cpu-clock|96.0|0.0|main|[JIT] tid 10\n"
         "cpu-clock|64.0|64.0|leaf|[JIT] tid 10\n"
         "cpu-clock|58.0|0.0|parse|[JIT] tid 10\n"
         "cpu-clock|32.0|0.0|walk|[JIT] tid 10\n"
         "cpu-clock|20.0|20.0|helper|[JIT] tid 10\n"
         "cpu-clock|10.0|10.0|copy|[kernel.kallsyms]\n"
         "cpu-clock|10.0|0.0|entry|[kernel.kallsyms]\n"
         "cpu-clock|6.0|6.0|unknown|[JIT] tid 10\n"
         "page-faults|100.0|0.0|main|[JIT] tid 10\n"
         "page-faults|75.0|75.0|parse|[JIT] tid 10\n"
         "page-faults|25.0|25.0|leaf|[JIT] tid 10\n"
         "page-faults|25.0|0.0|walk|[JIT] tid 10\n"},
        {"hottest_paths", "",
         "cpu-clock:pH|40.0|main;parse;leaf\ncpu-clock:pH|20.0|main;walk;walk;walk;leaf\n"
         "cpu-clock:pH|12.0|main;walk;helper\ncpu-clock:pH|10.0|main;parse;entry;copy\n"
         "cpu-clock:pH|8.0|main;parse;helper\ncpu-clock:pH|6.0|main;unknown\n"
         "page-faults|75.0|main;parse\npage-faults|25.0|main;walk;leaf\n"},
        {"callers", "",
         "cpu-clock|leaf|parse|1|62.5\ncpu-clock|leaf|walk|1|31.25\n"
         "page-faults|leaf|walk|1|100.0\n"},
        {"callers", "-cmd '.param set :function copy'", "cpu-clock|copy|entry|1|100.0\n"},
        {"time_under_function", "-cmd '.param set :function walk'",
         "cpu-clock:pH|leaf|1|62.5\ncpu-clock:pH|helper|1|37.5\npage-faults|leaf|1|100.0\n"},
        {"kernel_and_user", "",
         "cpu-clock:pH|user|7|90.0\ncpu-clock:pH|kernel|1|10.0\npage-faults|user|2|100.0\n"},
        {"kernel_entries", "", "cpu-clock:pH|parse|1|10.0\n"},
        {"by_dso", "",
         "cpu-clock|[JIT] tid 10|7|90.0\ncpu-clock|[kernel.kallsyms]|1|10.0\n"
         "page-faults|[JIT] tid 10|2|100.0\n"},
        {"by_thread", "",
         "cpu-clock:pH|10|10|app|2|60.0\ncpu-clock:pH|10|11|worker|3|30.0\n"
         "cpu-clock:pH|20|20|child|3|10.0\npage-faults|10|10|app|2|100.0\n"},
        {"over_time", "-cmd '.param set :milliseconds 4000'",
         "cpu-clock:pH|0|4|leaf|75.0\ncpu-clock:pH|4000|4|copy|50.0\n"
         "cpu-clock:pH|8000|0||\npage-faults|0|0||\npage-faults|4000|0||\n"
         "page-faults|8000|2|parse|75.0\n"},
        {"one_sample", "", "1|main|[JIT] tid 10\n2|parse|[JIT] tid 10\n"},
        {"one_sample", "-cmd '.param set :sample 8'", "1|leaf|[JIT] tid 10\n"},
        {"compare_events", "",
         "parse|[JIT] tid 10|0.0|75.0\nunknown|[JIT] tid 10|6.0|0.0\n"
         "copy|[kernel.kallsyms]|10.0|0.0\nhelper|[JIT] tid 10|20.0|0.0\n"
         "leaf|[JIT] tid 10|64.0|25.0\n"},
        {"recursion", "", "walk|2|4\n"},
        {"unnamed_places", "", "cpu-clock|[JIT] tid 10|0x10000910|2|2\n"},
        {"unnamed_code", "", "cpu-clock|/tmp/perf-10.map||2|6.0\n"},
    };
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_string_equal(ask(*state, answers[i][0], answers[i][1]), answers[i][2]);
}

static void questions_on_waits(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    assert_string_equal(ask(*state, "longest_waits", ""),
                        "10|app|sleeping|0|40.0|main;take_lock;futex;schedule\n"
                        "10|app|sleeping|0|20.0|main;nap;nanosleep;schedule\n"
                        "10|app|sleeping|0|20.0|main;take_lock;futex;schedule\n"
                        "11|worker|uninterruptible|1|15.0|work;save;fsync;schedule\n"
                        "11|worker|preempted|0|10.0|work;hold;timer;schedule\n"
                        "11|worker|blocked|0|5.0|\n");
    assert_string_equal(ask(*state, "waits_by_stack", ""),
                        "sleeping|2|60.0|main;take_lock;futex;schedule\n"
                        "sleeping|1|20.0|main;nap;nanosleep;schedule\n"
                        "uninterruptible|1|15.0|work;save;fsync;schedule\n"
                        "preempted|1|10.0|work;hold;timer;schedule\nblocked|1|5.0|\n");
    assert_string_equal(ask(*state, "waiting_for_cpu", ""),
                        "10|11|worker|10.0|10.0|2\n10|10|app|3.0|2.0|1\n");
    assert_string_equal(ask(*state, "who_wakes_whom", ""), "11|worker|10|app|1|39.0\n");
}

static void cut_stacks(void **state)
{
    sketch_example(*state, "--max-stack 3", "out.db");
    assert_string_equal(ask(*state, "cut_stacks", ""),
                        "cpu-clock|walk|1|20.0\ncpu-clock|parse|1|10.0\n");
}

static void two_databases_join_by_hash(void **state)
{
    static const struct {
        const char *database, *last_stack;
        uint64_t base, period;
    } runs[] = {{"out.db", "main|old", 0x100000, 6}, {"after.db", "main|new", 0x7000000, 16}};
    for (int i = 0; i < 2; i++) {
        struct sketch sketch = {
            *state, builder_create(&(struct recording_spec){0}), 10 + i, runs[i].base, {0}};
        sketch_start(&sketch);
        sketch_sample(&sketch, "main|twin", .period = 1);
        sketch_sample(&sketch, "main|twin#2", .period = 3);
        sketch_sample(&sketch, runs[i].last_stack, .period = runs[i].period);
        sketch_export(&sketch, "", runs[i].database);
    }
    assert_string_equal(ask(*state, "compare_databases", ""),
                        "cpu-clock|0.0|80.0|main;new\ncpu-clock|60.0|0.0|main;old\n"
                        "cpu-clock|40.0|20.0|main;twin\n");
}

static void tracepoint_fields_by_stack(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){.big_endian = false});
    add_event(b, .type = PERF_TYPE_TRACEPOINT, .config = 7,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
    builder_add_tracepoint_format(
        b, "kmem",
        "name: kmalloc\nID: 7\nformat:\n"
        "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
        "\tfield:unsigned char bytes_req;\toffset:2;\tsize:1;\tsigned:0;\n\n"
        "print fmt: \"%u\", REC->bytes_req\n");
    struct sketch sketch = {*state, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    sketch_sample(&sketch, "main|open|k:kmalloc", .raw = {"\7\0\x10", 4});
    sketch_sample(&sketch, "main|read|k:kmalloc", .raw = {"\7\0\x40", 4});
    sketch_sample(&sketch, "main|open|k:kmalloc", .raw = {"\7\0\x08", 4});
    sketch_export(&sketch, "", "out.db");
    assert_string_equal(ask(*state, "tracepoint_fields_by_stack", ""),
                        "kmem:kmalloc|1|64|main;read;kmalloc\n"
                        "kmem:kmalloc|2|24|main;open;kmalloc\n");
}

static void hottest_lines(void **state)
{
    scratch_run(*state, "gcc -g \"$PROJECT\"/fixtures/programs/spin.c -o spin");
    scratch_record(*state, "-g ./spin 100");
    scratch_run(*state, "cpexport -q --lines perf.data out.db");
    char *first =
        arena_copy_string(&((struct scratch *)*state)->strings, ask(*state, "hottest_lines", ""));
    first[strcspn(first, "\n")] = '\0';
    assert_contains(first, "|leaf|");
    assert_true(strstr(first, "/spin.c|9") || strstr(first, "/spin.c|10")); // the inner loop
}

static void each_question_is_tested_and_listed(void **state)
{
    assert_string_equal(
        scratch_run(*state,
                    "cd \"$PROJECT\"; for file in sql/cookbook/*.sql; do "
                    "name=$(basename $file .sql); grep -q \"\\\"$name\\\"\" tests/end_to_end/*.c"
                    " && grep -q \"$file\" docs/cookbook.md || echo $name; done"),
        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(questions_on_the_example),
        scratch_test(questions_on_waits),
        scratch_test(cut_stacks),
        scratch_test(two_databases_join_by_hash),
        scratch_test(tracepoint_fields_by_stack),
        scratch_test(hottest_lines),
        scratch_test(each_question_is_tested_and_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
