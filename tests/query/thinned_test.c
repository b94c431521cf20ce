// Events of which -F or -c kept only some occurrences: whatever rests on one says so.
#include "support/sketch.h"

#include <stdio.h>

#define REMEDY "-e cpu-clock/freq=99/"

static void add_traced_event(struct builder *b, const char *system, const char *name, bool thinned)
{
    char text[200];
    snprintf(text, sizeof text,
             "name: %s\nID: 7\nformat:\n"
             "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
             "\tfield:unsigned char bytes_req;\toffset:2;\tsize:1;\tsigned:0;\n",
             name);
    builder_add_tracepoint_format(b, system, text);
    add_event(b, .type = PERF_TYPE_TRACEPOINT, .config = 7, .uses_frequency = thinned,
              .period = thinned ? 99 : 1, .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
}

// `open` allocates 16 bytes and `read` 64. If they are thinned, 1,000 and 10 times.
static void export_allocations(struct scratch *s, const char *system, const char *name,
                               bool thinned, const char *database)
{
    struct builder *b = builder_create(&(struct recording_spec){.hostname = database});
    add_traced_event(b, system, name, thinned);
    add_event(b, .type = PERF_TYPE_SOFTWARE, .uses_frequency = true, .period = 99);
    struct sketch sketch = {s, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    sketch_sample(&sketch, "main|open", .time = 10, .period = thinned ? 1000 : 1,
                  .raw = {"\7\0\x10", 4});
    sketch_sample(&sketch, "main|read", .time = 20, .period = thinned ? 10 : 1,
                  .raw = {"\7\0\x40", 4});
    sketch_sample(&sketch, "main", .event = 1, .time = 30, .period = 5000);
    sketch_export(&sketch, "", database);
}

static const char *remarks(struct scratch *s, const char *arguments)
{
    return scratch_expect(s, 0, "cpquery out.db %s", arguments).err;
}

static void every_report_on_the_event_says_so(void **state)
{
    static const char *const reports[] = {
        "top",
        "top --samples --format csv",
        "tree",
        "callers open",
        "folded",
        "timeline",
        "processes",
        "diff out.db",
        "pprof -o p",
        "top -e cpu-clock,kmem:kmalloc",
        "sql 'SELECT 1'",
        "firefox -e cpu-clock -o f",
    };
    export_allocations(*state, "kmem", "kmalloc", true, "out.db");
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *said = remarks(*state, reports[i]);
        assert_contains(said, "kmem:kmalloc was sampled with a frequency (-F): 2 samples stand for "
                              "about 1010 occurrences");
        assert_contains(said, REMEDY);
    }
    assert_null(strstr(remarks(*state, "top -e cpu-clock"), "was sampled"));
    scratch_run(*state, "cpquery out.db flamegraph -e cpu-clock -o - | grep -c 'was sampled with'");
    scratch_run(*state, "cpquery out.db diff out.db -o - | grep -c 'was sampled with'");

    export_allocations(*state, "kmem", "kmalloc", false, "out.db");
    assert_string_equal(remarks(*state, "top -e kmem:kmalloc --weight 2"), "");
}

static void a_weight_is_scaled_by_the_period(void **state)
{
    struct scratch *s = *state;
    export_allocations(s, "kmem", "kmalloc", true, "some.db");
    export_allocations(s, "kmem", "kmalloc", false, "all.db");
    scratch_run(s, "cpexport -q -o out.db some.db all.db");
    static const char *const answers[][2] = {
        {"--weight \"field('bytes_req')\"", "main;open 16016\nmain;read 704\n"},
        {"--weight \"field('bytes_req') * period\"", "main;open 16016\nmain;read 704\n"},
        {"--weight \"field('bytes_req')\" --sql | sqlite3 -separator ' ' out.db",
         "main;open 16016\nmain;read 704\n"},
        {"--weight \"field('bytes_req')\" --host all.db", "main;open 16\nmain;read 64\n"},
        {"--weight 3 -e cpu-clock", "main 6\n"},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_string_equal(scratch_run(s, "cpquery out.db folded %s", answers[i][0]),
                            answers[i][1]);
    assert_contains(remarks(s, "top --weight 1"), "in 1 of the recordings");
    assert_contains(remarks(s, "top --weight 1"), "its sums are estimates");
    assert_string_equal(remarks(s, "top -e kmem:kmalloc --weight 1 --host all.db"), "");
    assert_contains(scratch_expect(s, 1, "cpquery some.db top --weight function").err, "is text");
    assert_string_equal(
        scratch_run(s,
                    "sqlite3 some.db < \"$PROJECT\"/sql/cookbook/tracepoint_fields_by_stack.sql"),
        "kmem:kmalloc|1|16000|main;open\nkmem:kmalloc|1|640|main;read\n");

    // These periods are nanoseconds.
    export_allocations(s, "sched", "sched_stat_runtime", true, "out.db");
    assert_string_equal(scratch_run(s, "cpquery out.db folded --weight 1"),
                        "main;open 1\nmain;read 1\n");
    assert_contains(remarks(s, "top"), "about 1010 nanoseconds");
}

// The thread waits twice, and only the first wait is sampled.
static void export_waits(struct scratch *s, struct event_spec event, bool with_switches)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    builder_add_event(b, &event);
    struct sketch sketch = {s, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    sketch_sample(&sketch, "main", .time = 900, .period = 100);
    sketch_sample(&sketch, "main|blink", .event = 1, .time = 1000, .period = 50);
    for (uint64_t i = 0; with_switches && i < 4; i++)
        add_switch(b, .pid = 10, .time = 1001 + 1000 * i * i, .out = i % 2 == 0);
    sketch_export(&sketch, "", "out.db");
}

static void waits_are_not_scaled(void **state)
{
    struct scratch *s = *state;
    export_waits(s,
                 (struct event_spec){"context-switches", PERF_TYPE_SOFTWARE,
                                     PERF_COUNT_SW_CONTEXT_SWITCHES, .period = 50},
                 true);
    assert_string_equal(scratch_run(s, "cpquery out.db folded --off-cpu"),
                        "[no stack] 5000\nmain;blink 1000\n");
    assert_string_equal(scratch_run(s, "cpquery out.db folded --off-cpu --weight 1"),
                        "[no stack] 1\nmain;blink 1\n");
    static const char *const reports[] = {"waits", "top --wall", "tree --off-cpu", "timeline"};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        assert_contains(remarks(s, reports[i]), "a period (-c): most waits lack their stack");
        assert_contains(remarks(s, reports[i]), "-e context-switches/period=1/");
    }
    assert_null(strstr(remarks(s, "top"), "was sampled"));

    export_waits(s,
                 (struct event_spec){"sched:sched_switch", PERF_TYPE_TRACEPOINT, 1, .period = 99,
                                     .uses_frequency = true},
                 false);
    assert_contains(scratch_expect(s, 1, "cpquery out.db waits").err, REMEDY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_report_on_the_event_says_so),
        scratch_test(a_weight_is_scaled_by_the_period),
        scratch_test(waits_are_not_scaled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
