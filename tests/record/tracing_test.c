// cprecord's tracepoints and probes, which need tracefs.
#include "support/scratch.h"

#define PROBES "/sys/kernel/tracing/uprobe_events"
// Other tests may have probes at the same time, but not in this folder.
#define OWN_PROBES                                                                             \
    "{ grep -F \"$HOME/\" " PROBES " || true; } | sed -E 's/(cprecord_)[0-9a-f]{12}/\\1/; s/ " \
    ".*//'"
#define STARTED "for i in $(seq 1200); do test -s pid && break; sleep 0.05; done; "
#define WAITER "cprecord -f --trace ./twins:other sh -c 'echo $$ >pid; exec sleep 600' & "

// Two locals have one name, and the compiler renames a third.
static struct scratch *with_twins(void **state)
{
    struct scratch *s = *state;
    scratch_require(s, "a writable tracefs, and perf record", "test -w " PROBES " # perf record");
    scratch_write_text(s, "a.c",
                       "int other(void), third(void);\n"
                       "static __attribute__((noipa)) int helper(int n) { return n; }\n"
                       "int main(void) { for (int i = 0; i < 30; i++) helper(i);\n"
                       "  for (int i = 0; i < 20; i++) other(); return third(); }\n");
    scratch_write_text(s, "b.c",
                       "static __attribute__((noipa)) int helper(int n) { return -n; }\n"
                       "int other(void) { return helper(3) + 1; }\n");
    scratch_write_text(s, "c.c",
                       "static __attribute__((noinline)) void helper(int n)\n"
                       "{ for (volatile int i = 0; i < n; i++) {} }\n"
                       "int third(void) { helper(9); helper(9); return 0; }\n");
    scratch_run(s, "gcc -O2 -g a.c b.c c.c -o twins && nm twins >names && grep -qF helper. names");
    return s;
}

static const char *count_spans(struct scratch *s, const char *kind)
{
    return scratch_query(s, "out.db",
                         "SELECT name, count(*), min(result) FROM spans "
                         "WHERE kind = '%s' AND NOT open GROUP BY 1 HAVING count(*) > 2",
                         kind);
}

static void traces_each_function_of_a_name_apart(void **state)
{
    struct scratch *s = with_twins(state);
    const char *said =
        scratch_expect(s, 0, "cprecord -F 10 --trace helper --trace helper ./twins").err;
    assert_contains(said, " as helper_2, ");
    assert_contains(said, "Next: cpquery out.db latency");
    assert_string_equal(count_spans(s, "function"), "helper|30|0\nhelper_1|20|-3");
    assert_int_equal(
        scratch_query_number(s, "out.db", "SELECT count(*) FROM spans WHERE name = 'helper_2'"), 2);
    assert_string_equal(scratch_run(s, OWN_PROBES), "");

    scratch_run(s, "cp twins 'a #b' && label=$(cprecord --trace 'helper' -f ./twins 2>&1 | "
                   "sed -nE 's/.*(helper@0x[0-9a-f]+) as helper_1.*/\\1/p') && "
                   "cprecord -f --trace $label './a #b'");
    assert_string_equal(count_spans(s, "function"), "helper|20|-3");
}

static void an_exception_passes_through_a_traced_function(void **state)
{
    struct scratch *s = with_twins(state);
    scratch_write_text(s, "throws.cpp",
                       "volatile int sink;\n"
                       "__attribute__((noipa)) int dive(int depth, bool fail) {\n"
                       "  if (!depth && fail) throw depth;\n"
                       "  if (!depth) return -1;\n"
                       "  try { return sink = dive(depth - 1, fail) - 1; }\n"
                       "  catch (int) { if (depth < 2) throw; return -9; } }\n"
                       "__attribute__((noipa)) void jumps() { dive(0, false); }\n"
                       "int main() { for (int i = 0; i < 10; i++) dive(2, i % 2); }\n");
    const char *said =
        scratch_expect(
            s, 0, "g++ -O2 -g throws.cpp -o throws && cprecord --trace dive --trace jumps ./throws")
            .err;
    assert_contains(said, "warning: jumps@");
    assert_lacks(said, "warning: dive");
    assert_string_equal(scratch_query(s, "out.db", "SELECT result, count(*) FROM spans GROUP BY 1"),
                        "-9|5\n-3|5\n-2|5\n-1|5");
    assert_string_equal(scratch_run(s, OWN_PROBES), "");
}

static void refuses_what_would_give_no_true_spans(void **state)
{
    struct scratch *s = with_twins(state);
    assert_contains(scratch_expect(s, 1, "cprecord --trace nope ./twins").err,
                    "has no such function");
    assert_contains(scratch_expect(s, 1, "cprecord --trace libc.so.6:strlen ./twins").err,
                    "only chooses a version");
    assert_contains(scratch_expect(s, 1, "cprecord --trace a.c:main ./twins").err,
                    "is no ELF file");
}

static void records_every_system_call_and_wait_whatever_the_rate(void **state)
{
    struct scratch *s = with_twins(state);
    scratch_run(
        s, "cprecord -F 10 --syscalls --waits sh -c 'for i in 1 2 3 4 5 6 7; do sleep 0.01; done'");
    assert_contains(count_spans(s, "syscall"), "clock_nanosleep|7|0");
    assert_int_equal(scratch_query_number(s, "out.db",
                                          "SELECT count(*) FROM waits_view WHERE "
                                          "thread_name = 'sleep' AND state = 'sleeping'"),
                     7);
}

static void its_probes_go_on_any_signal_and_no_others_do(void **state)
{
    struct scratch *s = with_twins(state);
    const char *left = scratch_run(
        s, "other=cprecord_test_$$/e; echo \"p:$other $PWD/twins:0x1000\" >>" PROBES "\n"
           "trap 'echo -:$other >>" PROBES "' EXIT\n"
           "for signal in TERM HUP USR1 ALRM; do rm -f pid; " WAITER STARTED
           "kill -$signal $!; wait $!; "
           "test $? -gt 128 && cpquery out.db info >/dev/null || exit 1; done; " OWN_PROBES
           " | sed 's/[0-9]//g'");
    assert_string_equal(left, "p:cprecord_test_/e\n");
}

static void the_next_run_removes_the_probes_of_one_that_was_killed(void **state)
{
    struct scratch *s = with_twins(state);
    const char *listed = scratch_run(
        s, WAITER STARTED "cprecord -o second.db true; " OWN_PROBES "; echo killed; "
                          "kill -KILL $!; wait $!; kill $(cat pid); "
                          // They are in use until its perf has ended.
                          "for i in $(seq 30); do cprecord -f true; test -n \"$(" OWN_PROBES
                          ")\" || break; done; " OWN_PROBES);
    assert_string_equal(listed, "p:cprecord_/other\nr:cprecord_/other__return\nkilled\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(traces_each_function_of_a_name_apart),
        scratch_test(an_exception_passes_through_a_traced_function),
        scratch_test(refuses_what_would_give_no_true_spans),
        scratch_test(records_every_system_call_and_wait_whatever_the_rate),
        scratch_test(its_probes_go_on_any_signal_and_no_others_do),
        scratch_test(the_next_run_removes_the_probes_of_one_that_was_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
