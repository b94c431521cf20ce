// Real recordings, made in each way that perf offers, against what perf itself reads in them.
#include "support/scratch.h"

#include <signal.h>

#define PERF_RECORD "env -i HOME=\"$HOME\" PATH=/usr/bin:/bin perf record -q "
#define SAMPLES_IN_LEAF "SELECT count(*) FROM samples_view WHERE symbol = 'leaf'"

static void build(struct scratch *s, const char *program)
{
    scratch_run(s, "gcc -O0 \"$PROJECT/fixtures/programs/%s.c\" -o %s", program, program);
}

// The same samples with the same periods, and the same ones in the program's function `leaf`.
static void assert_agrees_with_perf(struct scratch *s)
{
    scratch_run(s, "perf script -i perf.data -G --ns -F tid,time,period,event,ip,sym | "
                   "awk '{ sub(/\\./, \"\", $2); sub(/^0+/, \"\", $2); "
                   "print $1, $2, $3, $4, $5, $6 == \"leaf\" }' | sort > perf.txt");
    scratch_run(s, "sqlite3 out.db \"SELECT printf('%%d %%d: %%d %%s: %%x %%d', v.tid, v.time, "
                   "s.period, event, s.ip, symbol = 'leaf') FROM samples_view v JOIN samples s "
                   "USING (id) WHERE id > 0\" | sort > ours.txt");
    scratch_run(s, "test -s perf.txt && diff perf.txt ours.txt");
    assert_int_equal(scratch_query_number(s, "out.db", "SELECT complete FROM recordings"), 1);
}

static void check_way_of_recording(struct scratch *s, const char *options)
{
    build(s, "spin");
    scratch_record(s, arena_format(&s->strings, "%s ./spin 100", options));
    scratch_run(s, "cpexport perf.data out.db");
    assert_agrees_with_perf(s);
    assert_true(scratch_query_number(s, "out.db", SAMPLES_IN_LEAF) > 50);
}

static void compressed(void **state)
{
    check_way_of_recording(*state, "-g -z");
}

static void compressed_directory(void **state)
{
    check_way_of_recording(*state, "-g --threads -z");
}

static void build_ids_in_the_maps(void **state)
{
    check_way_of_recording(*state, "-g --buildid-mmap");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT length(build_id), verified FROM dsos JOIN dso_info "
                                      "USING (id) WHERE short_name = 'spin'"),
                        "40|1");
}

static void group_with_sampled_reads(void **state)
{
    check_way_of_recording(*state, "-e '{cpu-clock,page-faults}:S'");
    assert_int_equal(
        scratch_query_number(*state, "out.db", "SELECT count(*) FROM event_info WHERE samples"), 2);
}

static void first_event_without_samples(void **state)
{
    check_way_of_recording(*state, "-e alignment-faults,cpu-clock");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT substr(name, 1, 9), samples > 0 FROM selected_events "
                                      "JOIN event_info USING (id) ORDER BY 1"),
                        "alignment|0\ncpu-clock|1");
}

static void piped_as_it_is_recorded(void **state)
{
    struct scratch *s = *state;
    build(s, "spin");
    scratch_run(s,
                PERF_RECORD "-g -e cpu-clock -o - ./spin 100 | tee perf.data | cpexport - out.db");
    assert_agrees_with_perf(s);
    assert_true(scratch_query_number(s, "out.db", SAMPLES_IN_LEAF) > 50);
}

static void periods_that_differ_add_up_as_in_perf_report(void **state)
{
    struct scratch *s = *state;
    build(s, "phases");
    scratch_record(s, "-e page-faults -F 999 ./phases");
    scratch_run(s, "cpexport perf.data out.db");
    assert_agrees_with_perf(s);
    assert_true(scratch_query_number(s, "out.db", "SELECT count(DISTINCT period) FROM samples") >
                3);
    const char *ours = scratch_query(s, "out.db",
                                     "SELECT function || ' ' || self_period FROM functions "
                                     "WHERE function IN ('fast', 'slow') ORDER BY 1");
    assert_string_equal(
        arena_format(&s->strings, "%s\n", ours),
        scratch_run(s, "perf report -i perf.data --stdio -F period,sym | "
                       "awk '$3 == \"fast\" || $3 == \"slow\" { print $3, $1 }' | sort"));
}

static void context_switches(void **state)
{
    struct scratch *s = *state;
    scratch_record(s, "--switch-events sh -c 'sleep 0.01; sleep 0.01'");
    scratch_run(s, "cpexport perf.data out.db");
    scratch_run(s, "perf script -i perf.data --ns --show-switch-events -F tid,time | "
                   "awk '/SWITCH/ { sub(/\\./, \"\", $2); sub(/^0+/, \"\", $2); "
                   "print $1, $2, ($4 == \"OUT\") + 2 * ($5 == \"preempt\") }' > perf.txt");
    scratch_run(s, "sqlite3 out.db \"SELECT printf('%%d %%d: %%d', tid, time, flags) "
                   "FROM context_switches c JOIN threads t "
                   "ON t.id = max(thread_in_id, thread_out_id) ORDER BY c.id\" > ours.txt");
    scratch_run(s, "test -s perf.txt && diff perf.txt ours.txt");
}

static void tracepoint_with_its_fields(void **state)
{
    struct scratch *s = *state;
    const char *with_tracefs =
        "unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing 2>&1; exec \"$@\"' -";
    scratch_require(s, "root and tracefs",
                    "%s test -r /sys/kernel/tracing/events/sched/sched_process_exec/id",
                    with_tracefs);
    scratch_run(s,
                "%s " PERF_RECORD "-g -e sched:sched_process_exec -o perf.data /bin/sh -c "
                "'/bin/true; :' && cpexport perf.data out.db",
                with_tracefs);
    assert_agrees_with_perf(s);
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT name, CASE value WHEN pid THEN 'own' ELSE value END, "
                                      "call_path_id > 0 FROM sample_fields f JOIN samples_view v "
                                      "ON v.id = sample_id WHERE sample_id = 2 ORDER BY f.id"),
                        "filename|/bin/true|1\npid|own|1\nold_pid|own|1");
}

static void killed_recorder(void **state)
{
    struct scratch *s = *state;
    build(s, "spin");
    // With a small buffer, perf has written samples by the time that its child kills it.
    scratch_expect(s, 128 + SIGKILL,
                   PERF_RECORD
                   "-g -m 2 -e cpu-clock -o perf.data sh -c './spin 200; kill -9 $PPID'");
    struct outcome outcome = scratch_expect(s, 0, "cpexport -q perf.data out.db");
    assert_contains(outcome.err, "never finished");
    assert_int_equal(scratch_query_number(s, "out.db", "SELECT complete FROM recordings"), 0);
    assert_true(scratch_query_number(s, "out.db", SAMPLES_IN_LEAF) > 50);
}

static void size_zeroed_and_tail_cut(void **state)
{
    struct scratch *s = *state;
    check_way_of_recording(s, "-g");
    scratch_run(s, "head -c $(($(wc -c < perf.data) / 2)) perf.data > cut.data && dd if=/dev/zero "
                   "of=cut.data bs=8 seek=6 count=1 conv=notrunc && cpexport cut.data cut.db");
    assert_string_equal(
        scratch_query(s, "cut.db",
                      "ATTACH '%s' AS whole; SELECT complete, (SELECT count(*) > 20 FROM samples), "
                      "(SELECT count(*) FROM samples WHERE (time, ip) NOT IN "
                      "(SELECT time, ip FROM whole.samples)) FROM recordings",
                      scratch_path(s, "out.db")),
        "0|1|0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(compressed),
        scratch_test(compressed_directory),
        scratch_test(build_ids_in_the_maps),
        scratch_test(group_with_sampled_reads),
        scratch_test(first_event_without_samples),
        scratch_test(piped_as_it_is_recorded),
        scratch_test(periods_that_differ_add_up_as_in_perf_report),
        scratch_test(context_switches),
        scratch_test(tracepoint_with_its_fields),
        scratch_test(killed_recorder),
        scratch_test(size_zeroed_and_tail_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
