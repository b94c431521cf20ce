// cprecord as a user runs it, on real programs.
#include "support/scratch.h"

#define SPIN "\"$PROJECT/fixtures/programs/spin.c\""
#define UNTIL(condition) "for i in $(seq 1200); do " condition " && break; sleep 0.05; done; "

static struct scratch *with_spin(void **state)
{
    scratch_require(*state, "perf record", "command -v perf # for perf record");
    scratch_run(*state, "gcc -O2 " SPIN " -o spin");
    return *state;
}

static void records_a_program_and_leaves_only_the_database(void **state)
{
    struct scratch *s = with_spin(state);
    const char *said = scratch_expect(s, 0, "cprecord --label k=v --lines ./spin 150").err;
    assert_contains(said, " at 999 Hz, stacks by DWARF\nout.db: ");
    assert_contains(said, "\nNext: cpquery out.db top\n");
    assert_string_equal(scratch_run(s, "ls -A; stat -c %%a out.db"), "out.db\nspin\n600\n");
    assert_contains(scratch_run(s, "cpquery out.db folded"), ";main;mid;leaf");
    assert_string_equal(scratch_query(s, "out.db", "SELECT DISTINCT process FROM sampled"), "spin");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT complete, has_lines, wall_clock_offset > 0, key, "
                                      "command_line GLOB 'perf record * -- ./spin 150' "
                                      "FROM recordings, recording_labels"),
                        "1|1|1|k|1");
}

static void takes_frame_pointers_only_from_a_program_that_keeps_them(void **state)
{
    struct scratch *s = with_spin(state);
    scratch_run(s,
                "gcc -O2 -fno-omit-frame-pointer " SPIN " -o keeps && strip -o stripped keeps && "
                "gcc -O2 -fno-omit-frame-pointer -static " SPIN " -o mixed && "
                "printf '#!/usr/bin/env -S A=b keeps\\n' >launcher && chmod +x launcher");
    assert_string_equal(scratch_run(s, "for program in spin keeps stripped mixed launcher; do "
                                       "PATH=$PATH:$PWD cprecord --dry-run $program | "
                                       "sed -E 's/.*--call-graph ([a-z]+).*/\\1/'; done"),
                        "dwarf\nfp\nfp\ndwarf\nfp\n");
    assert_string_equal(scratch_run(s, "ls"), "keeps\nlauncher\nmixed\nspin\nstripped\n");
}

static void the_program_keeps_its_arguments_streams_settings_and_status(void **state)
{
    struct scratch *s = with_spin(state);
    scratch_write_text(s, "show",
                       "cat; printf '[%s]' \"$@\"; echo; echo own >&2\n"
                       "echo \"$NODE_OPTIONS|$PYTHONPERFSUPPORT|$PYTHON_PERF_JIT_SUPPORT\"\n"
                       "test \"$PATH\" = \"$OUTER\" && exit 42\n");
    struct outcome outcome =
        scratch_expect(s, 42,
                       "echo input | OUTER=$PATH NODE_OPTIONS=--no-warnings PYTHONPERFSUPPORT=0 "
                       "cprecord -q sh show 'a b' '$(x); *' -o --help ''");
    assert_string_equal(outcome.out, "input\n[a b][$(x); *][-o][--help][]\n--perf-basic-prof "
                                     "--interpreted-frames-native-stack --no-warnings|0|\n");
    assert_string_equal(outcome.err, "own\n");
    scratch_expect(s, 128 + 9, "cprecord -f sh -c 'kill -KILL $$'");
    scratch_run(s, "cpquery out.db info");
}

static void an_interrupt_lets_the_program_finish_and_gives_the_database(void **state)
{
    struct scratch *s = with_spin(state);
    scratch_write_text(s, "server",
                       "trap 'sleep 0.3; touch saved; exit 5' INT\n"
                       "./spin 50; touch ready; while :; do sleep 0.05; done\n");
    scratch_expect(s, 5,
                   "env --default-signal=INT cprecord sh server & " UNTIL(
                       "test -e ready") "kill -INT $!; wait $!");
    assert_contains(scratch_run(s, "test -e saved && cpquery out.db top"), "leaf");

    // A shell's background job ignores the signal.
    scratch_expect(
        s, 128 + 15,
        "rm ready; cprecord -f sh server & " UNTIL("test -e ready") "kill -INT $!; wait $!");
    assert_contains(scratch_run(s, "cpquery out.db top"), "leaf");
}

static void stopping_the_program_does_not_end_the_recording(void **state)
{
    struct scratch *s = with_spin(state);
    scratch_run(
        s, "cprecord sh -c '(" UNTIL(
               "grep -q stopped /proc/$$/status") "kill -CONT $$) & kill -STOP $$; ./spin 100'");
    assert_contains(scratch_run(s, "cpquery out.db top"), "leaf");
}

static void attaches_to_a_process_and_leaves_it_running(void **state)
{
    struct scratch *s = with_spin(state);
    scratch_run(s, "./spin 60000 & cprecord -p $! --duration 700ms --runs 2 --keep k; status=$?; "
                   "kill $! && test $status = 0 && test -s k.1 && test -s k.2");
    assert_string_equal(
        scratch_query(s, "out.db", "SELECT DISTINCT recording_id, process FROM sampled"),
        "1|spin\n2|spin");
}

static void what_would_fail_is_refused_before_the_program_starts(void **state)
{
    struct scratch *s = with_spin(state);
    static const struct {
        int status;
        const char *start, *message;
    } cases[] = {
        {1, "cprecord -o no/out.db", "no/out.db: cannot open its folder"},
        {1, "cprecord -f -o spin", "spin: exists and is not an SQLite database"},
        {1, "cprecord -f --keep spin", "spin: already exists"},
        {1, "cprecord --keep out.db", "out.db: exists"},
        {1, "cprecord --symfs missing", "--symfs missing: No such file"},
        {1, "cprecord -e no-such-event", "perf failed: event syntax error"},
        {1, "cprecord ./missing", "./missing: no such program"},
        {1, "cprecord " SPIN, "cannot run it: Permission denied"},
        {1, "PATH=" BUILD_DIR " cprecord /bin/env", "perf is not installed"},
        {2, "cprecord --label =x", "--label needs KEY=VALUE"},
        {2, "cprecord -p 1", "either a command to run, or --pid"},
        {2, "cprecord --duration 1s", "--duration goes with --pid"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(scratch_expect(s, cases[i].status, "%s touch ran", cases[i].start).err,
                        cases[i].message);
        assert_string_equal(scratch_run(s, "ls -A"), "spin\n");
    }
}

static void the_recording_is_kept_and_named_if_the_export_fails(void **state)
{
    struct scratch *s = with_spin(state);
    const char *said = scratch_expect(s, 1, "cprecord sh -c './spin 100; echo mine >out.db'").err;
    assert_contains(said, scratch_run(s, "printf 'the recording is kept as %%s' perf-*.data"));
    assert_string_equal(scratch_run(s, "cat out.db; stat -c %%a perf-*.data"), "mine\n600\n");
    assert_contains(scratch_run(s, "cpexport perf-*.data saved.db && cpquery saved.db top"),
                    "leaf");
}

static void an_unprivileged_user_gets_what_the_system_allows(void **state)
{
    struct scratch *s = with_spin(state);
    scratch_require(s, "root, to act as another user, whom perf_event_paranoid lets record",
                    "test $(id -u) = 0 && test $(cat /proc/sys/kernel/perf_event_paranoid) -le 2");
#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups ./cprecord "
    scratch_run(s, "cp " BUILD_DIR "/cprecord . && chmod 777 . && " AS_NOBODY
                   "--waits sh -c './spin 100; sleep 0.1'");
    assert_contains(scratch_run(s, "cpquery out.db top"), "leaf");
    assert_true(scratch_query_number(s, "out.db", "SELECT max(duration) FROM waits_view") >
                90000000);
    assert_contains(scratch_expect(s, 1, AS_NOBODY "-f --trace leaf ./spin").err, "run as root");
    assert_contains(scratch_expect(s, 1, AS_NOBODY "-f -p $$; exit").err, "run as its owner");
    assert_contains(scratch_expect(s, 2, "exec cprecord -f -p $$").err, "cprecord itself");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(records_a_program_and_leaves_only_the_database),
        scratch_test(takes_frame_pointers_only_from_a_program_that_keeps_them),
        scratch_test(the_program_keeps_its_arguments_streams_settings_and_status),
        scratch_test(an_interrupt_lets_the_program_finish_and_gives_the_database),
        scratch_test(stopping_the_program_does_not_end_the_recording),
        scratch_test(attaches_to_a_process_and_leaves_it_running),
        scratch_test(what_would_fail_is_refused_before_the_program_starts),
        scratch_test(the_recording_is_kept_and_named_if_the_export_fails),
        scratch_test(an_unprivileged_user_gets_what_the_system_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
