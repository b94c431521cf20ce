// Real JITs: Node.js and the JVM.
#include "support/scratch.h"

static void assert_hot_function(struct scratch *scratch, const char *pattern)
{
    assert_true(scratch_query_number(scratch, "out.db",
                                     "SELECT count(*) FROM samples_view WHERE symbol GLOB '%s'",
                                     pattern) > 50);
    assert_true(scratch_query_number(scratch, "out.db",
                                     "SELECT avg(symbol = 'unknown') < 0.05 FROM samples_view "
                                     "WHERE dso_short_name LIKE '[JIT]%%' "
                                     "OR dso_short_name LIKE 'jitted-%%'"));
}

static void export_and_remove_map(struct scratch *scratch)
{
    scratch_run(scratch, "cpexport perf.data out.db && rm /tmp/perf-$(cat pid).map");
}

static void record_node(struct scratch *scratch, const char *perf_flags, const char *node_flags)
{
    scratch_write_text(scratch, "hot.js",
                       "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                       "fib(36);\n"
                       "console.log(process.pid);\n");
    scratch_record(scratch, arena_format(&scratch->strings, "%s $(command -v node) %s hot.js >pid",
                                         perf_flags, node_flags));
}

static void node_is_named_by_its_perf_map(void **state)
{
    record_node(*state, "-g", "--perf-basic-prof");
    export_and_remove_map(*state);
    assert_hot_function(*state, "*fib *hot.js:1*");
}

static void node_is_named_by_its_dump_with_or_without_perf_inject(void **state)
{
    record_node(*state, "-g -k mono", "--perf-prof");
    scratch_run(*state, "cpexport perf.data out.db");
    assert_hot_function(*state, "*fib *hot.js:1*");
    scratch_run(*state, "perf inject --jit -i perf.data -o injected.data && "
                        "cpexport injected.data injected.db");
    const char *query = "SELECT time, symbol FROM samples_view WHERE symbol LIKE 'JS:%' ORDER BY 1";
    assert_string_equal(scratch_query(*state, "out.db", "%s", query),
                        scratch_query(*state, "injected.db", "%s", query));
}

static void nodes_dump_has_lines_and_unwind_tables(void **state)
{
    record_node(*state, "--call-graph dwarf,32768 -F 499 -k mono",
                "--perf-prof --perf-prof-unwinding-info");
    scratch_run(*state, "cpexport --lines perf.data out.db");
    assert_true(scratch_query_number(
        *state, "out.db",
        "SELECT avg(file IS '%s' AND line IS 1) > 0.9 FROM samples_view LEFT JOIN call_path_lines "
        "ON call_path_lines.id = (SELECT call_path_id FROM samples WHERE id = samples_view.id) "
        "WHERE symbol GLOB '*fib *'",
        scratch_path(*state, "hot.js")));
    assert_contains(scratch_run(*state, "cpquery out.db folded | grep '^_start;.*fib .*fib '"),
                    "node::Start");
}

static void node_is_named_in_large_pages(void **state)
{
    record_node(*state, "-g", "--use-largepages=on");
    scratch_run(*state, "cpexport perf.data out.db");
    assert_contains(scratch_run(*state, "cpquery out.db folded"), "v8::internal::Execution::Call");
}

static void java_is_named_by_its_perf_map(void **state)
{
    scratch_write_text(*state, "Hot.java",
                       "class Hot {\n"
                       "  static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                       "  public static void main(String[] arguments) {\n"
                       "    if (fib(39) > 0) System.out.println(ProcessHandle.current().pid());\n"
                       "  }\n"
                       "}\n");
    scratch_run(*state, "javac Hot.java");
    scratch_record(*state, "-g $(command -v java) -XX:+UnlockDiagnosticVMOptions "
                           "-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer Hot >pid");
    export_and_remove_map(*state);
    assert_hot_function(*state, "int Hot.fib(int)");
    assert_contains(scratch_run(*state, "cpquery out.db folded | grep -v '^.truncated'"),
                    ";int Hot.fib");

    // Without frame pointers, its chains end in compiled code or in garbage.
    scratch_record(*state, "-g $(command -v java) -XX:+UnlockDiagnosticVMOptions "
                           "-XX:+DumpPerfMapAtExit Hot >pid && rm out.db");
    export_and_remove_map(*state);
    assert_string_equal(scratch_run(*state, "cpquery out.db folded | sed -n '/^int Hot/p'"), "");
    assert_contains(scratch_query(*state, "out.db", "SELECT message FROM diagnostics"),
                    "-XX:+PreserveFramePointer");
}

// The loop is on the last line, which an injected file gives no length.
static void llvms_lines_are_right_with_or_without_perf_inject(void **state)
{
    scratch_write_text(*state, "job.c",
                       "volatile long s;\nint main(void) {\n"
                       "  s = 1; s = 2; s = 3; s = 4; s = 5; s = 6; s = 7; s = 8; s = 9;\n"
                       "  for (long n = 0; n < 200000000; n++) s = n; return 0; }\n");
    scratch_run(*state, "clang -g -S -emit-llvm job.c");
    scratch_record(*state, "-g -k mono env JITDUMPDIR=\"$PWD\" lli -jit-kind=mcjit job.ll");
    scratch_run(*state, "perf inject --jit -i perf.data -o injected.data");
    for (int i = 0; i < 2; i++) {
        scratch_run(*state, "cpexport -qf --lines %s.data out.db", i ? "injected" : "perf");
        assert_string_equal(
            scratch_query(*state, "out.db",
                          "SELECT avg(line IS 4) > 0.9 FROM samples JOIN symbols ON symbols.id = "
                          "symbol_id LEFT JOIN call_path_lines l ON l.id = call_path_id "
                          "WHERE name = 'main'"),
            "1");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(node_is_named_by_its_perf_map),
        scratch_test(node_is_named_by_its_dump_with_or_without_perf_inject),
        scratch_test(llvms_lines_are_right_with_or_without_perf_inject),
        scratch_test(nodes_dump_has_lines_and_unwind_tables),
        scratch_test(node_is_named_in_large_pages),
        scratch_test(java_is_named_by_its_perf_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
