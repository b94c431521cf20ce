// No mistake, fault or signal costs the user a file, or leaves a partial one. Outputs go in out/.
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <signal.h>
#include <unistd.h>

enum {
    SAMPLE_COUNT = 40000 // about 2 MB of database
};

static int set_up(void **state)
{
    int result = scratch_setup(state);
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_comm(b, .pid = 7, .name = "spin", .exec = true);
    for (uint64_t i = 1; i <= SAMPLE_COUNT; i++) {
        add_sample(b, .pid = 7, .time = i, .ip = 0x1100, .chain = WORDS(PERF_CONTEXT_USER, 0x1100));
        if (i % 1000 == 0)
            add_round(b);
    }
    builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_save(b, scratch_path(*state, "pipe.data"), SAVE_PIPE);
    builder_destroy(b);
    scratch_run(*state, "mkdir out");
    return result;
}

static void make_old_database(struct scratch *scratch)
{
    scratch_run(scratch, "sqlite3 out/a.db 'CREATE TABLE old (x); INSERT INTO old VALUES (42)'");
}

static void assert_only_old_database(struct scratch *scratch)
{
    assert_string_equal(scratch_run(scratch, "ls -A out"), "a.db\n");
    assert_int_equal(scratch_query_number(scratch, "out/a.db", "SELECT x FROM old"), 42);
}

static void assert_only_new_database(struct scratch *scratch)
{
    assert_string_equal(scratch_run(scratch, "ls -A out"), "a.db\n");
    assert_string_equal(scratch_query(scratch, "out/a.db", "PRAGMA integrity_check"), "ok");
    assert_int_equal(scratch_query_number(scratch, "out/a.db", "SELECT max(id) FROM samples"),
                     SAMPLE_COUNT);
}

static void assert_names(struct outcome outcome, const char *file, const char *cause)
{
    assert_contains(outcome.err, file);
    assert_contains(outcome.err, cause);
}

static void an_existing_output_takes_force(void **state)
{
    make_old_database(*state);
    assert_names(scratch_expect(*state, 1, "cpexport perf.data out/a.db"), "out/a.db", "--force");
    assert_only_old_database(*state);
    scratch_run(*state, "cpexport --force perf.data out/a.db");
    assert_only_new_database(*state);
}

static void a_refusal_leaves_stdin_unread(void **state)
{
    make_old_database(*state);
    scratch_expect(
        *state, 1,
        "cat pipe.data | { cpexport - out/a.db; status=$?; cat >unread; exit $status; }");
    scratch_run(*state, "cmp unread pipe.data");
}

static void swapped_or_repeated_arguments_cost_nothing(void **state)
{
    scratch_run(*state, "cpexport perf.data out/a.db && ln perf.data same.data");
    const char *sums = scratch_run(*state, "cksum *.data out/*");
    assert_names(scratch_expect(*state, 1, "cpexport -f out/a.db perf.data"), "out/a.db",
                 "database");
    assert_names(scratch_expect(*state, 1, "cpexport -f out/a.db out/a.db"), "out/a.db",
                 "database");
    assert_names(scratch_expect(*state, 1, "cpexport -f perf.data perf.data"), "perf.data",
                 "recording");
    assert_names(scratch_expect(*state, 1, "cpexport -f perf.data same.data"), "same.data",
                 "recording");
    assert_string_equal(scratch_run(*state, "cksum *.data out/*"), sums);
}

static void a_stale_wal_does_not_damage_the_new_database(void **state)
{
    scratch_run(*state, "sqlite3 a.db 'PRAGMA journal_mode = WAL' 'CREATE TABLE old (x)' "
                        "'.shell cp a.db* out' && test -s out/a.db-wal");
    scratch_run(*state, "cpexport -f perf.data out/a.db");
    assert_only_new_database(*state);
}

static void a_file_size_limit_leaves_the_old_database(void **state)
{
    make_old_database(*state);
    for (int blocks = 100; blocks <= 1000; blocks *= 10) {
        assert_names(
            scratch_expect(*state, 1, "ulimit -f %d && cpexport -f perf.data out/a.db", blocks),
            "out/a.db", "File too large");
        assert_only_old_database(*state);
    }
}

static void a_full_disk_leaves_nothing(void **state)
{
    scratch_require(*state, "a private mount namespace, for a small disk",
                    "unshare -rm mount -t tmpfs none out");
    struct outcome outcome =
        scratch_expect(*state, 1,
                       "unshare -rm sh -c 'mount -t tmpfs -o size=512k none out && "
                       "cpexport perf.data out/a.db; status=$?; ls -A out; exit $status'");
    assert_names(outcome, "out/a.db", "No space left on device");
    assert_string_equal(outcome.out, "");
}

static void a_missing_or_forbidden_folder_is_named(void **state)
{
    assert_names(scratch_expect(*state, 1, "cpexport perf.data gone/a.db"), "gone/a.db",
                 "No such file");
    const char *as_any_user = geteuid() ? "" : "setpriv --bounding-set -all --inh-caps -all";
    assert_names(
        scratch_expect(*state, 1, "chmod 500 out && %s cpexport perf.data out/a.db", as_any_user),
        "out/a.db", "Permission denied");
}

// Runs `action` on process $pid once it has the output open and is waiting for the end of a pipe.
// Closing descriptor 3 ends the pipe.
static struct outcome act_in_mid_export(struct scratch *scratch, int status, const char *action)
{
    return scratch_expect(
        scratch, status,
        "await() { for i in $(seq 600); do eval \"$1\" && return; sleep 0.05; done; "
        "kill -KILL $pid; exit 77; }\n"
        "rm -f fifo log; mkfifo fifo; cpexport -f - out/a.db <fifo 2>log & pid=$!\n"
        "exec 3>fifo; cat pipe.data >&3\n"
        "await 'grep -q /out/ <(ls -l /proc/$pid/fd)'\n"
        "%s; wait $pid; status=$?; cat log >&2; exit $status",
        action);
}

static const char interrupt_once[] = "kill -INT $pid; await 'grep -q finishing log'";

static void a_signal_leaves_the_old_database(void **state)
{
    struct scratch *scratch = *state;
    make_old_database(scratch);
    const char *const actions[] = {
        "kill -TERM $pid",
        "kill -USR2 $pid; sleep 0.1; kill -TERM $pid; await 'grep -q written log'",
        arena_format(&scratch->strings, "%s; sleep 0.3; kill -INT $pid", interrupt_once),
    };
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        struct outcome outcome = act_in_mid_export(scratch, 1, actions[i]);
        assert_contains(outcome.err, "out/a.db: not written");
        assert_only_old_database(scratch);
    }
    act_in_mid_export(scratch, 128 + SIGKILL, "kill -KILL $pid");
    assert_only_old_database(scratch);
}

static void the_first_interrupt_lets_a_pipe_finish(void **state)
{
    struct scratch *scratch = *state;
    const char *action = arena_format(&scratch->strings, "%s; exec 3>&-", interrupt_once);
    act_in_mid_export(scratch, 0, action);
    assert_only_new_database(scratch);
}

static void messages_for_a_closed_stream_stay_out_of_the_database(void **state)
{
    scratch_run(*state, "cpexport -v \"$PROJECT/fixtures/demo/perf.data\" out/a.db <&- >&- 2>&-");
    assert_string_equal(scratch_query(*state, "out/a.db", "PRAGMA integrity_check"), "ok");
    scratch_expect(*state, 1, "grep -q ': tried ' out/a.db");
    assert_names(scratch_expect(*state, 1, "cpexport - out/b.db <&-"), "standard input",
                 "descriptor");
}

static void a_file_that_appears_meanwhile_is_kept(void **state)
{
    assert_names(act_in_mid_export(*state, 1, "echo notes >out/a.db; exec 3>&-"), "out/a.db",
                 "not an SQLite database");
    assert_string_equal(scratch_run(*state, "ls -A out; cat out/a.db"), "a.db\nnotes\n");
}

static void the_database_is_no_more_readable_than_the_recording(void **state)
{
    static const char *const cases[][2] = {
        {"chmod 644 perf.data; cpexport perf.data", "644\n"},
        {"chmod 640 perf.data; cpexport -f perf.data", "640\n"},
        {"chmod 400 perf.data; cpexport -f perf.data", "600\n"},
        {"chmod 644 perf.data; umask 077; cpexport -f perf.data", "600\n"},
        {"chmod 644 pipe.data; cpexport -f - <pipe.data", "600\n"},
        {"cat pipe.data | cpexport -f -", "600\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            scratch_run(*state, "umask 022; %s out/a.db && stat -c %%a out/a.db", cases[i][0]),
            cases[i][1]);
}

#define export_test(function) cmocka_unit_test_setup_teardown(function, set_up, scratch_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        export_test(an_existing_output_takes_force),
        export_test(a_refusal_leaves_stdin_unread),
        export_test(swapped_or_repeated_arguments_cost_nothing),
        export_test(a_stale_wal_does_not_damage_the_new_database),
        export_test(a_file_size_limit_leaves_the_old_database),
        export_test(a_full_disk_leaves_nothing),
        export_test(a_missing_or_forbidden_folder_is_named),
        export_test(a_signal_leaves_the_old_database),
        export_test(the_first_interrupt_lets_a_pipe_finish),
        export_test(messages_for_a_closed_stream_stay_out_of_the_database),
        export_test(a_file_that_appears_meanwhile_is_kept),
        export_test(the_database_is_no_more_readable_than_the_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
