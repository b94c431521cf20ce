// Names, times and keys as people type them, and what they are told when that will not do.
#include "query/formats/pasted_time.h"
#include "support/sketch.h"

#define SECOND 1000000000ULL
#define SAYS(status, words, part) \
    assert_contains(scratch_expect(*state, status, "cpquery out.db " words).err, part)

// Sample N has period 2^N, so that a sum tells which were selected. Sample 0 is at
// 2026-03-01T23:59:00Z, and the others follow every 20 seconds.
static void sketch_forms(struct scratch *scratch, bool has_wall_clock)
{
    static const char *const stacks[] = {
        "main|void com.x.Svc.parse(byte[])",
        "main|void com.x.Svc.parse(byte[])#2",
        "main|JS:*handle app.js:3",
        "main|JS:^handle /srv/my app/app.js:3",
        "main|k:handle_mm_fault",
        "main|std::sort<int*, less<int> >",
        "main|py::Job.run:/srv/job.py",
        "main|a_very_long_function_name",
        "main|operator[]",
        "main|star*",
        "main|starry@@LIB_1.0",
        "main|bell\a",
    };
    struct builder *b = builder_create(
        &(struct recording_spec){.wall_clock = has_wall_clock * 1772409540ULL * SECOND,
                                 .wall_clock_at = has_wall_clock * 100ULL * SECOND});
    struct sketch sketch = {.scratch = scratch, .builder = b, .pid = 10, .base = 0x10000000};
    sketch_start(&sketch);
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        sketch_sample(&sketch, stacks[i], .time = (100 + 20 * i) * SECOND, .period = 1U << i);
    sketch_export(&sketch, "", "out.db");
}

struct form {
    const char *typed;
    unsigned first, last; // of the samples that it selects
};

static void check_forms(struct scratch *scratch, const char *zone, const char *option,
                        const struct form *forms, size_t count)
{
    for (const struct form *form = forms; form < forms + count; form++) {
        struct outcome outcome = scratch_expect(
            scratch, 0, "TZ=%s cpquery out.db top --by pid --format csv %s '%s' 2>&1 | tail -n 1",
            zone, option, form->typed);
        const char *sum =
            arena_format(&scratch->strings, ",%u,10", (2U << form->last) - (1U << form->first));
        if (!strstr(outcome.out, sum))
            fail_msg("%s '%s' gave %s, not %s", option, form->typed, outcome.out, sum);
    }
}

static void names(void **state)
{
    static const struct form forms[] = {
        {"void com.x.Svc.parse(byte[])", 0, 1},
        {"Svc.parse", 0, 1},
        {"com.x.Svc.parse", 0, 1},
        {"parse", 0, 1},
        {"Svc.parse(byte[])", 0, 1},
        {"com.x.*", 0, 1},
        {"handle", 2, 3},
        {"handle_mm_fault", 4, 4},
        {"*handle*", 2, 4},
        {"std::sort<>", 5, 5},
        {"std::sort", 5, 5},
        {"Job.run", 6, 6},
        {"a_very_...n_name", 7, 7},
        {"operator[]", 8, 8},
        {"star*", 9, 9},
        {"sta[r]*", 9, 10},
        {"star?y*", 10, 10},
        {"bell\\x07", 11, 11},
        {" starry ", 10, 10},
        {"starry\r", 10, 10},
    };
    sketch_forms(*state, true);
    assert_lacks(scratch_run(*state, "cpquery out.db info"), "wall clock");
    check_forms(*state, "UTC", "--focus", forms, COUNT_OF(forms));
    assert_contains(scratch_run(*state, "cpquery out.db callers Svc.parse"),
                    "Callers of void com.x.Svc.parse(byte[]) in");
    assert_contains(scratch_run(*state, "cpquery out.db top"),
                    "  2  [JIT] tid 10       void com.x.Svc.parse(byte[])\n");
    // Whatever a narrow report prints is taken back.
    assert_string_equal(scratch_run(*state, "cpquery out.db top --by function --width 40 | tail -n "
                                            "+2 | sed 's/^ *\\([^ ]*  *\\)\\{3\\}//' | "
                                            "while read -r name; do cpquery out.db tree \"$name\" "
                                            "--min-percent 0 >/dev/null || echo \"$name\"; done"),
                        "");
    SAYS(1, "tree stary", "starry");
    SAYS(0, "top --focus 'par.*'", "a pattern is a glob");
    SAYS(0, "top --dso kernel", "[kernel.kallsyms]");
    SAYS(2, "top --hide 'a[b'", "such as 'parse_*'");
    SAYS(2, "top --ignore ''", "such as 'parse_*'");
    SAYS(1, "top --comm 'x*'", "process or thread");
}

static void times(void **state)
{
    static const struct form anywhere[] = {
        {"+20s,+60s", 1, 3},
        {"+20000ms,+1min", 1, 3},
        {" +20 s , +1.0M ", 1, 3},
        {",+39999999us", 0, 1},
        {"+0.05h,", 9, 11},
        {"+3min", 9, 11},
        {"+0,+20 +40,+41", 0, 2},
        {"120,140.5", 1, 2},
        {"120,+40s", 1, 3},
        {"23:59:20Z,+20s", 1, 2},
        {"23:59:20.530Z,+39470ms", 2, 3},
        {"1772409560,1772409600.5", 1, 3},
        {"@1772409560,+20s", 1, 2},
        {"1772409560", 1, 1},
        {"1772409560000,1772409580000000", 1, 2},
        {"1772409560000000000 1772409580.000", 1, 2},
        {"01 Mar 2026 23:59:20.000Z,02 Mar 2026 00:00:00.000Z", 1, 3},
        {"2026-03-01 23:59:30Z,00:00:20Z", 2, 4},
        {"03:00Z,23:59:30Z", 0, 1},
        {"50%/2", 6, 11},
        {"2026-03-01T23:59:20Z,2026-03-02T00:00:00Z", 1, 3},
        {"2026-03-02t01:00:00+01:00,", 3, 11},
        {"2026-03-01 18:59:20 -0500,2026-03-01 19:00:00.5-05", 1, 3},
        {"2026-03-02 00:01 UTC", 6, 8},
        {"23:59:40Z,00:00:20Z", 2, 4},
        {"00:00:20 GMT", 4, 4},
        {"2026-03-02T00:00:20.000000000Z", 4, 4},
        {"2026/03/02 00:00:20 UTC", 4, 4},
        {"2026-03-02 00:00:20.000 +0000 UTC", 4, 4},
        {"02/Mar/2026:01:00:20 +0100", 4, 4},
        {"Mar  2 00:00:20Z,Mar 2 00:00:40Z", 4, 5},
        {"2026-03-02 00:00:20,000 UTC", 4, 4},
        {"2026-03-02 00:00:19,500Z,2026-03-02 00:00:40,250Z", 4, 5},
        {"+20s,+60s\r", 1, 3},
    };
    static const struct form two_hours_east[] = {
        {"02:00", 3, 5},
        {"2:00:20,2:01", 4, 6},
        {"2026-03-02 01:59:20,2026-03-02 02:00", 1, 3},
        {"2026-03-02", 0, 11},
        {"2026-03-01,2026-03-02", 0, 11},
        {"2026-03-02,2026-03-02", 0, 11},
        {",2026-03-02", 0, 11},
        {"02 Mar 2026 02:00:19.530,+473ms", 4, 4},
        {"812:M 02 Mar 2026 02:00:20.000", 4, 4},
        {"02 Mar 02:00:20", 4, 4},
    };
    sketch_forms(*state, true);
    check_forms(*state, "AAA+7", "--time", anywhere, COUNT_OF(anywhere));
    check_forms(*state, "AAA-2", "--time", two_hours_east, COUNT_OF(two_hours_east));
    check_forms(*state, "UTC", "--time", &(struct form){"2026-03-01", 0, 2}, 1);
    static const char *const bad[] = {"",
                                      "soon",
                                      "+2s,+1s",
                                      "+2parsecs,",
                                      "25:00",
                                      "14:61",
                                      "2026-02-30",
                                      "14:02,14:01",
                                      "101%",
                                      "1,2,3",
                                      "-1,2",
                                      "01/03/2026 14:02",
                                      "2026-03-02,2026-03-01",
                                      "1772409561,1772409560"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_contains(scratch_expect(*state, 2, "cpquery out.db top --time '%s'", bad[i]).err,
                        "as in +2s,+2500ms");
    SAYS(0, "top --time +1s,+2s", "were selected\n");
    SAYS(0, "top --time 12:00Z", "the window lies outside the recording");
    SAYS(2, "diff out.db --time 50%% --after-time 10%%", "--time is for both sides");
    sketch_forms(*state, false);
    assert_contains(scratch_run(*state, "cpquery out.db info"),
                    "wall clock          unknown; perf record -k mono records it");
    SAYS(1, "top --time 14:02", "record with perf record -k mono");
    SAYS(1, "top --time 1772409560,+1s", "record with perf record -k mono");
}

// A sample every `minutes` from `start`, in seconds since 1970; sample N has period 2^N.
static void sketch_from(struct scratch *scratch, uint64_t start, uint64_t minutes, unsigned count)
{
    struct builder *b = builder_create(
        &(struct recording_spec){.wall_clock = start * SECOND, .wall_clock_at = SECOND});
    struct sketch sketch = {.scratch = scratch, .builder = b, .pid = 10, .base = 0x10000000};
    sketch_start(&sketch);
    for (unsigned i = 0; i < count; i++)
        sketch_sample(&sketch, "main", .time = (1 + 60 * minutes * i) * SECOND, .period = 1U << i);
    sketch_export(&sketch, "", "out.db");
}

#define NEW_YORK "EST5EDT,M3.2.0,M11.1.0"
#define SET_BACK 1793512800ULL    // 2026-11-01: 02:00 becomes 01:00
#define SET_FORWARD 1772953200ULL // 2026-03-08: 02:00 becomes 03:00
#define CHECK_NEW_YORK(...)                                              \
    do {                                                                 \
        const struct form forms[] = {__VA_ARGS__};                       \
        check_forms(*state, NEW_YORK, "--time", forms, COUNT_OF(forms)); \
    } while (0)

static void daylight_saving_time(void **state)
{
    for (uint64_t hour = 0; hour < 2; hour++) { // 01:45 to 01:48, either time
        sketch_from(*state, SET_BACK - 900 + 3600 * hour, 1, 4);
        CHECK_NEW_YORK({"01:46", 1, 1}, {"2026-11-01 01:46", 1, 1}, {"01:05,01:47", 0, 2},
                       {"00:30,01:46", 0, 1}, {"01:46,02:30", 1, 3}, {"01:46,+1min", 1, 2});
    }
    sketch_from(*state, SET_BACK - 600, 5, 5); // 01:50, 01:55, 01:00, 01:05, 01:10
    CHECK_NEW_YORK({"01:55,01:05", 1, 3}, {"01:00,01:05", 2, 3}, {"01:55,02:30", 1, 4},
                   {"01:05", 3, 3});
    sketch_from(*state, SET_BACK - 1800, 30, 4); // 01:30, 01:00, 01:30, 02:00
    CHECK_NEW_YORK({"01:30", 0, 0}, {"01:30-05:00", 2, 2});
    assert_contains(
        scratch_expect(*state, 0, "TZ=" NEW_YORK " cpquery out.db top --time 01:30").err,
        "has that time twice");
    sketch_from(*state, SET_BACK + 22 * 3600, 50, 3); // 23:00, 23:50, 00:40
    CHECK_NEW_YORK({"2026-11-01", 0, 1}, {"2026-10-31,2026-11-01", 0, 1});

    sketch_from(*state, SET_FORWARD - 1200, 15, 4); // 01:40, 01:55, 03:10, 03:25
    CHECK_NEW_YORK({"01:50,03:10", 1, 2}, {"01:50,02:30", 1, 1}, {"02:30,03:30", 2, 3});
    sketch_from(*state, SET_FORWARD + 20 * 3600, 50, 3); // 23:00, 23:50, 00:40
    CHECK_NEW_YORK({"2026-03-08", 0, 1});
}

static void a_printed_time_is_taken_back(void **state)
{
    static const char *const expected[][2] = {
        {"120.000000000\n", "120.000000000\n"},
        {"2026-03-01T23:59:20.000000000Z\n", "18:59:20.000000000\n"}};
    for (int has_wall_clock = 0; has_wall_clock < 2; has_wall_clock++) {
        sketch_forms(*state, has_wall_clock);
        for (int for_people = 0; for_people < 2; for_people++) {
            struct text sql = {0};
            append_pasted_time(&sql, "samples.time", "recordings", for_people);
            const char *printed = scratch_run(
                *state,
                "TZ=" NEW_YORK " sqlite3 out.db <<'END'\nSELECT\n%s FROM samples, recordings "
                "WHERE samples.id = 2;\nEND",
                text_string(&sql));
            text_deinit(&sql);
            assert_string_equal(printed, expected[has_wall_clock][for_people]);
            CHECK_NEW_YORK({arena_format(&((struct scratch *)*state)->strings, "%.*s,+20s",
                                         (int)strlen(printed) - 1, printed),
                            1, 2});
        }
    }
}

static void keys(void **state)
{
    sketch_forms(*state, false);
    assert_contains(scratch_run(*state, "cpquery out.db top --by ' COMM , Sym' --format csv"),
                    ",thread,function");
    SAYS(2, "top --by colour", "as in --by process,function, not 'colour'");
    SAYS(2, "top --by pid --by dso", "write its keys as one list");
    SAYS(2, "top --sort pid", "use --by pid");
    SAYS(2, "top --sort dso,sym", "use --by dso");
    SAYS(1, "top --by file", "export the recording with --lines");
    SAYS(1, "top --by label:release", "release");
}

static void a_name_that_promises_another_format_is_refused(void **state)
{
    sketch_forms(*state, false);
    SAYS(2, "flamegraph -o x.SVG", "folded | flamegraph.pl");
    SAYS(2, "diff out.db -o x.png", "ends in .html");
    SAYS(2, "diff out.db -o x.csv", "--format csv > FILE");
    SAYS(2, "flamegraph -o x.pb.gz", "writes a .html file");
    SAYS(2, "pprof -o x.html", "writes a .pb.gz file");
    scratch_run(*state, "test -z \"$(find . -name 'x.*')\" && mkdir a.svg && cpquery out.db "
                        "flamegraph -o a.svg/page && cpquery out.db pprof -o cpu.prof");
}

static void each_command_has_a_help_of_its_own(void **state)
{
    const char *help = scratch_run(*state, "cpquery timeline --help");
    assert_string_equal(scratch_run(*state, "cpquery none.db timeline --help"), help);
    assert_string_equal(scratch_run(*state, "cpquery -h --by pid none.db timeline"), help);
    assert_contains(help, "--step");
    assert_lacks(help, "--inverted");
    assert_lacks(scratch_run(*state, "cpquery info --help"), "Which samples");
    assert_true(strtol(scratch_run(*state, "cpquery --help | wc -l"), NULL, 10) <= 44);
    assert_contains(scratch_run(*state, "cpquery --help"), "\nShape:\n  --by --hide ");
    assert_string_equal(scratch_run(*state, "cpquery --help | awk 'length > 80'"), "");
    assert_string_equal(
        scratch_run(
            *state,
            "bash -c '. \"$PROJECT\"/scripts/packaging/completion.bash; "
            "for name in timeline tree; do COMP_WORDS=(cpquery out.db $name --st); COMP_CWORD=3; "
            "_cpexport_complete cpquery --st $name; echo ${COMPREPLY[*]}; done'"),
        "--state --step\n--state\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(names),
        scratch_test(times),
        scratch_test(daylight_saving_time),
        scratch_test(a_printed_time_is_taken_back),
        scratch_test(keys),
        scratch_test(a_name_that_promises_another_format_is_refused),
        scratch_test(each_command_has_a_help_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
