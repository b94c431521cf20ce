// The cpexport command as a person or a script meets it.
#include "cpexport.h"
#include "support/recording_builder.h"
#include "support/scratch.h"

#define DEMO "--symfs \"$PROJECT/fixtures/demo/symfs\" \"$PROJECT/fixtures/demo/perf.data\""

static void the_summary_goes_to_stderr_unless_quiet(void **state)
{
    struct outcome run = scratch_expect(*state, 0, "cpexport " DEMO " out.db");
    assert_string_equal(run.out, "");
    const char *counts = scratch_query(
        *state, "out.db",
        "SELECT printf('out.db: %%d samples, %%d call paths, 100.0%%%% of frames named', "
        "(SELECT max(id) FROM samples), max(id) - 1) FROM call_paths");
    assert_contains(run.err, counts);
    assert_string_equal(scratch_expect(*state, 0, "cpexport -qf " DEMO " out.db").err, "");
}

static void the_summary_says_what_would_improve_the_result(void **state)
{
    struct outcome run =
        scratch_expect(*state, 0, "cpexport \"$PROJECT/fixtures/demo/perf.data\" out.db");
    assert_contains(run.err, "0.0% of frames named");
    assert_contains(run.err, "unnamed frames in /opt/demo/words: ");
    assert_contains(run.err, "--symfs");
}

static void a_terminal_shows_progress_and_then_loses_it(void **state)
{
    const char *screen = scratch_run(*state, "script -qec 'cpexport " DEMO " out.db' /dev/null");
    assert_contains(screen, "#] 100%");
    assert_contains(screen, "\r\033[Kout.db: ");
}

static void a_recordings_names_cannot_steer_the_terminal(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_mmap(b, .pid = 1, .start = 1000, .size = 100, .path = "/evil\033[2J");
    add_sample(b, .pid = 1, .time = 1, .ip = 1000);
    builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    struct outcome run = scratch_expect(*state, 0, "cpexport -v perf.data out.db");
    assert_contains(run.err, "/evil\\x1b[2J: tried ");
    assert_lacks(run.err, "\033");
}

static void wrong_usage_has_status_2_and_names_the_fault(void **state)
{
    const char *cases[][2] = {
        {"", "needs two arguments"},
        {"a b c", "needs two arguments"},
        {"a -", "standard output"},
        {"--nope a b", "unknown option --nope"},
        {"-x a b", "unknown option -x"},
        {"a b --symfs", "--symfs needs a value"},
        {"--inline=1 a b", "--inline takes no value"},
        {"--max-stack 0 a b", "--max-stack needs a number from 1"},
        {"-j -1 a b", "--jobs needs a number from 1"},
        {"--perf-map file a b", "PID=FILE"},
        {"--perf-map 1=/dev/null --perf-map 1=/dev/null a b", "has a map already"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome run = scratch_expect(*state, 2, "cpexport %s", cases[i][0]);
        assert_contains(run.err, cases[i][1]);
    }
}

static void a_named_file_that_is_not_there_stops_the_export(void **state)
{
    const char *options[] = {
        "--symfs ", "--buildid-dir ",   "--debug-dir ",    "--kallsyms ",   "--vmlinux ",
        "--kcore ", "--guestkallsyms ", "--guestmodules ", "--guestmount ", "--perf-map 1="};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct outcome run =
            scratch_expect(*state, 1, "cpexport " DEMO " out.db %sabsent", options[i]);
        assert_contains(run.err, "absent: No such file");
        assert_contains(run.err, options[i]);
    }
    assert_contains(scratch_expect(*state, 1, "cpexport --kallsyms . " DEMO " out.db").err,
                    "Is a directory");
    assert_string_equal(scratch_run(*state, "ls -A"), "");
}

static void a_named_file_that_has_no_use_draws_a_warning_even_when_quiet(void **state)
{
    struct outcome run = scratch_expect(
        *state, 0, "touch map; cpexport -q --perf-map 99=map --guestmount . " DEMO " out.db");
    assert_contains(run.err, "warning: map: The recording has no generated code of process 99");
    assert_contains(run.err, "warning: .: The recording has no guest");
}

static void the_database_says_how_it_was_made(void **state)
{
    scratch_run(*state,
                "cpexport --lines -j 3 --max-stack 9 \"$PROJECT/fixtures/demo/perf.data\" out.db");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT hostname, arch, export_options, lost_samples, complete, "
                      "first_time = (SELECT time FROM samples WHERE id = 1), "
                      "last_time = (SELECT max(time) FROM samples) FROM recordings"),
        "demo|x86_64|--lines --max-stack 9|0|1|1|1");
    assert_string_equal(
        scratch_query(
            *state, "out.db",
            "SELECT unit, sample_freq, sample_period, samples = (SELECT max(id) FROM samples), "
            "period = (SELECT sum(period) FROM samples) FROM event_info"),
        "nanoseconds|999||1|1");
}

static void the_version_is_the_librarys(void **state)
{
    assert_string_equal(scratch_run(*state, "cpexport --version && cpquery --version"),
                        "cpexport " CPEXPORT_VERSION "\ncpquery " CPEXPORT_VERSION "\n");
}

static void a_prefix_of_an_option_is_refused(void **state)
{
    scratch_run(*state, "cpexport --max-stack 9 " DEMO " out.db && cpquery out.db top --limit=1");
    const char *cases[][2] = {
        {"cpexport --f " DEMO " out.db", "unknown option --f; did you mean --force?"},
        {"cpexport " DEMO " new.db --max 3", "unknown option --max; did you mean --max-stack?"},
        {"cpexport --l " DEMO " new.db", "unknown option --l"},
        {"cpquery out.db top --form=csv", "unknown option --form=csv; did you mean --format?"},
        {"cpfleet --hel", "unknown option --hel"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scratch_expect(*state, 2, "%s", cases[i][0]).err, cases[i][1]);
}

static void a_database_from_a_pipe_is_synced(void **state)
{
    scratch_write_text(*state, "note.c",
                       "#include <unistd.h>\n"
                       "int fsync(int fd) { (void)fd; return write(1, \"s\", 1) != 1; }");
    scratch_run(*state, "cc -shared -fPIC -o note.so note.c && "
                        "perf inject -i \"$PROJECT/fixtures/demo/perf.data\" -o - >piped");
    const char *cases[][2] = {
        {"piped a.db", ""},
        {"- b.db <piped", "sss"},
        {"<(cat piped) c.db", "sss"},
        {"-o d.db a.db - <piped", "sss"},
        {"-f -o a.db a.db b.db", "sss"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(scratch_run(*state,
                                        "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                                        "LD_PRELOAD=./note.so cpexport -q %s",
                                        cases[i][0]),
                            cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_summary_goes_to_stderr_unless_quiet),
        scratch_test(the_summary_says_what_would_improve_the_result),
        scratch_test(a_terminal_shows_progress_and_then_loses_it),
        scratch_test(a_recordings_names_cannot_steer_the_terminal),
        scratch_test(wrong_usage_has_status_2_and_names_the_fault),
        scratch_test(a_named_file_that_is_not_there_stops_the_export),
        scratch_test(a_named_file_that_has_no_use_draws_a_warning_even_when_quiet),
        scratch_test(the_database_says_how_it_was_made),
        scratch_test(the_version_is_the_librarys),
        scratch_test(a_prefix_of_an_option_is_refused),
        scratch_test(a_database_from_a_pipe_is_synced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
