// --inline and --lines, on a program whose stack and lines are known.
#include "support/inlined_program.h"

// The stack from main down of the samples in the loop's body, or in the whole loop where nodes have
// no line of their own. Each frame is "FUNCTION FILE:LINE", with + before an inlined one.
static const char *hot_stack(struct scratch *scratch, const char *options)
{
    scratch_run(scratch, "cpexport -f %s perf.data out.db", options);
    return scratch_query(
        scratch, "out.db",
        "WITH RECURSIVE frames(id, name, parent, height) AS ("
        "  SELECT NULL, '', (SELECT call_path_id FROM samples JOIN call_path_lines l"
        "    ON l.id = call_path_id WHERE file LIKE '%%/inlined._'"
        "    GROUP BY 1 ORDER BY line = %s DESC, count(*) DESC LIMIT 1), 0"
        "  UNION ALL SELECT p.id, s.name, p.parent_id, height + 1 FROM frames"
        "    JOIN call_paths p ON p.id = parent JOIN symbols s ON s.id = p.symbol_id"
        "    WHERE frames.name != 'main' AND p.id > 1)"
        "SELECT iif(inlined, '+', '') || name || ' ' || replace(file, '%s/', '') || ':' || line "
        "FROM frames JOIN call_path_lines USING (id) ORDER BY height DESC",
        strchr(inlined_places(scratch, "@loop"), ':') + 1, scratch->folder);
}

static void assert_stacks(struct scratch *scratch)
{
    assert_string_equal(hot_stack(scratch, "--lines"),
                        inlined_places(scratch, "main @main_calls\nwork @work_calls"));
    assert_string_equal(hot_stack(scratch, "--inline"),
                        inlined_places(scratch, "main @main\n+launch @launch\nwork @work\n"
                                                "+outer @outer\n+inner @inner"));
    assert_string_equal(hot_stack(scratch, "--inline --lines"),
                        inlined_places(scratch, "main @main_calls\n+launch @launch_calls\n"
                                                "work @work_calls\n+outer @outer_calls\n"
                                                "+inner @loop"));
    assert_string_equal(scratch_query(scratch, "out.db",
                                      "SELECT symbol FROM samples_view GROUP BY symbol "
                                      "ORDER BY count(*) DESC LIMIT 1"),
                        "work");
    assert_string_equal(
        scratch_query(scratch, "out.db",
                      "SELECT sym_start, sym_end FROM symbols WHERE name = 'inner'"),
        "0|0");
}

static void frame_pointer_chains_get_inlines_and_lines(void **state)
{
    inlined_build(*state, "gcc -O0 -g");
    scratch_record(*state, "-g ./inlined");
    assert_stacks(*state);
}

static void unwound_stacks_get_them_from_a_separate_debug_file(void **state)
{
    inlined_build(*state, "gcc -O2 -g");
    scratch_run(*state, "objcopy --only-keep-debug inlined inlined.debug && "
                        "objcopy --strip-debug --add-gnu-debuglink=inlined.debug inlined");
    scratch_record(*state, "--call-graph dwarf ./inlined");
    assert_stacks(*state);
}

static void inlined_cpp_functions_are_demangled(void **state)
{
    scratch_write_text(*state, "a.cpp",
                       "namespace space { template <class T> struct box {\n"
                       "  static void turn() { for (volatile T i = 0; i < 50000000; i = i + 1); }\n"
                       "}; }\n"
                       "int main() { space::box<long>::turn(); }\n");
    scratch_run(*state, "g++ -O2 -g a.cpp");
    scratch_record(*state, "-g ./a.out");
    scratch_run(*state, "cpexport --inline perf.data out.db");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT function, linkage_name FROM functions JOIN "
                                      "symbol_info i ON i.id = symbol_id "
                                      "ORDER BY self_samples DESC LIMIT 1"),
                        "space::box<long>::turn|_ZN5space3boxIlE4turnEv");
}

static void a_program_without_debug_information_is_reported(void **state)
{
    inlined_build(*state, "gcc -O2");
    scratch_record(*state, "-g ./inlined");
    scratch_run(*state, "cpexport --inline --lines perf.data out.db");
    assert_contains(scratch_query(*state, "out.db",
                                  "SELECT message FROM diagnostics WHERE kind = 'debug_info' "
                                  "AND subject LIKE '%%/inlined'"),
                    "Build it with -g");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(frame_pointer_chains_get_inlines_and_lines),
        scratch_test(unwound_stacks_get_them_from_a_separate_debug_file),
        scratch_test(inlined_cpp_functions_are_demangled),
        scratch_test(a_program_without_debug_information_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
