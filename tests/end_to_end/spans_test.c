// Spans of real recordings, against the program's own account and perf's.
#include "support/scratch.h"

#define RECORD "env -i PATH=\"$PATH\" perf record -q -N -m 4M -o perf.data "

static void build(struct scratch *s, const char *program, const char *tracepoint)
{
    scratch_require(s, "root, tracefs and a tracepoint", RECORD "-e %s true", tracepoint);
    scratch_run(s, "gcc -g -O0 -pthread \"$PROJECT\"/fixtures/programs/%s.c -o app", program);
}

// The file `truth` has a count and a time.
static void assert_spans_are_the_programs(struct scratch *s, const char *name)
{
    scratch_run(
        s,
        "sqlite3 out.db \"SELECT count(*), sum(duration) FROM spans_view WHERE name = '%s'\" "
        "| cat truth - | awk -F '|' '{ print; count[NR] = $1; time[NR] = $2 } "
        "END { exit count[1] != count[2] || (time[2] / time[1] - 1) ^ 2 > 0.05 ^ 2 }'",
        name);
}

static void system_calls_are_the_programs_and_perf_traces(void **state)
{
    build(*state, "timed_calls", "raw_syscalls:sys_enter");
    scratch_run(*state, RECORD "-e 'raw_syscalls:*' -e 'syscalls:sys_*_chdir' ./app > truth && "
                               "cpexport -q perf.data out.db");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT count(*), min(result), max(result) FROM spans "
                                      "WHERE name = 'chdir'"),
                        "5|-2|-2");
    assert_spans_are_the_programs(*state, "nanosleep");
    // perf counts the end of the exec that began before the recording.
    assert_string_equal(
        scratch_run(*state, "sqlite3 -separator ' ' out.db 'SELECT name, count(*), sum(result < 0) "
                            "FROM spans GROUP BY 1' | sort"),
        scratch_run(*state, "perf trace -i perf.data -s 2>&1 | awk '$NF ~ /[0-9]%%$/ && NF == 8 && "
                            "$1 != \"execve\" { print $1, $2, $3 }' | sort"));
}

static void record_probes(struct scratch *s, const char *function, const char *values,
                          const char *options)
{
    scratch_run(s,
                "group=spans_test_$$; trap 'perf probe -q -d \"$group:*\"' EXIT; "
                "perf probe -q -f -x ./app -a $group:'f=%s %s' -a $group:'f=%s%%return %s "
                "ret=$retval:s32' && " RECORD "%s -e \"$group:*\" ./app > truth && "
                "cpexport -qf perf.data out.db",
                function, values, function, values, options);
}

static void a_probed_function_has_the_programs_count_and_time(void **state)
{
    build(*state, "timed_calls", "raw_syscalls:sys_enter");
    record_probes(*state, "handle", "", "");
    assert_spans_are_the_programs(*state, "f");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT DISTINCT kind, sum(result) FROM spans"),
        "function|-190");

    // Behind another recording, each span keeps its thread, its stack and its two samples.
    static const char spans[] =
        "SELECT tid, kind, name, duration, result, (SELECT stack FROM stacks WHERE id = "
        "call_path_id), (SELECT group_concat(time) FROM samples WHERE id IN (start_sample_id, "
        "end_sample_id)) FROM spans_view ORDER BY start_time";
    const char *first = scratch_query(*state, "out.db", spans);
    scratch_run(*state, "mv out.db first.db");
    record_probes(*state, "handle", "", "-g");
    scratch_run(*state, "cpexport -q -o all.db first.db out.db");
    assert_string_equal(scratch_query(*state, "all.db", spans),
                        arena_format(&((struct scratch *)*state)->strings, "%s\n%s", first,
                                     scratch_query(*state, "out.db", spans)));
}

static void longjmp_and_deep_recursion_make_no_false_span(void **state)
{
    build(*state, "timed_calls", "raw_syscalls:sys_enter");
    static const char *const ways[][2] = {
        {"sp=$stack", ""}, {"", "--call-graph dwarf,64"}, {"", "-g"}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        record_probes(*state, "descend", ways[i][0], ways[i][1]);
        // The three descents have 3, 6 and 100 entries, and each call returns its depth.
        assert_string_equal(
            scratch_query(*state, "out.db",
                          "WITH entries AS (SELECT id, row_number() OVER (ORDER BY id) AS n "
                          "FROM sampled WHERE event NOT GLOB '*__return') "
                          "SELECT count(*), sum(result = n - iif(n > 9, 9, iif(n > 3, 3, 0))), "
                          "(SELECT sum(count) FROM diagnostics WHERE kind = 'spans') "
                          "FROM spans JOIN entries ON entries.id = start_sample_id"),
            "69|69|40");
    }
}

static void waits_for_locks_are_those_of_perf_lock(void **state)
{
    build(*state, "mmap_contention", "lock:contention_begin");
    scratch_run(*state, RECORD "-g -e 'lock:contention_*' ./app && cpexport -q perf.data out.db");
    assert_string_equal(
        scratch_run(*state, "sqlite3 -separator ' ' out.db 'SELECT tid, count(*) FROM spans_view "
                            "WHERE NOT open GROUP BY 1' | sort"),
        scratch_run(*state, "perf lock contention -t -i perf.data 2>&1 | "
                            "awk '$1 ~ /^[0-9]+$/ { print $8, $1 }' | sort"));
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT count(*) > 0, sum(name GLOB '*rwsem*' OR name GLOB "
                                      "'down_*' OR name GLOB '[[]*') FROM spans"),
                        "1|0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(system_calls_are_the_programs_and_perf_traces),
        scratch_test(a_probed_function_has_the_programs_count_and_time),
        scratch_test(longjmp_and_deep_recursion_make_no_false_span),
        scratch_test(waits_for_locks_are_those_of_perf_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
