// Real recordings of stack_shapes.c, which is built without frame pointers.
#include "support/scratch.h"

#include <stdio.h>

static void build(struct scratch *scratch, const char *options)
{
    scratch_run(scratch,
                "gcc -O2 -fomit-frame-pointer -fno-builtin -pthread %s -o shapes "
                "\"$PROJECT/fixtures/programs/stack_shapes.c\"",
                options);
}

static void record(struct scratch *scratch, const char *shape, int copy_size)
{
    char arguments[128];
    snprintf(arguments, sizeof arguments, "-F 2000 --call-graph dwarf,%d ./shapes %s", copy_size,
             shape);
    scratch_record(scratch, arguments);
    scratch_run(scratch, "cpexport -qf perf.data out.db");
}

// There are samples for which `condition` holds, and each has a stack that fits the pattern.
static void assert_stacks(struct scratch *scratch, const char *condition, const char *pattern)
{
    const char *from = "FROM samples_view s JOIN stacks ON stacks.id = s.call_path_id";
    assert_true(scratch_query_number(scratch, "out.db", "SELECT count(*) %s WHERE %s", from,
                                     condition) > 0);
    assert_string_equal(scratch_query(scratch, "out.db",
                                      "SELECT DISTINCT stack %s WHERE %s AND stack NOT GLOB '%s'",
                                      from, condition, pattern),
                        "");
}

#define IN_LEAF "symbol = 'leaf'"

static const char *cause(struct scratch *scratch, const char *subject)
{
    return scratch_query(scratch, "out.db",
                         "SELECT message FROM diagnostics WHERE kind = 'truncated_stack' AND "
                         "subject GLOB '%s'",
                         subject);
}

static void unwinds_through_a_signal_handler(void **state)
{
    build(*state, "");
    record(*state, "signal", 32768);
    assert_stacks(*state, IN_LEAF, "_start;*;main;in_signal;*;handler;leaf");
    record(*state, "alternate-stack", 32768);
    assert_stacks(*state, IN_LEAF, "[[]truncated];*;handler;leaf");
    assert_contains(cause(*state, "alternate signal stack"), "a stack of its own");
}

static void unwinds_out_of_the_vdso(void **state)
{
    build(*state, "");
    record(*state, "vdso", 8192);
    assert_stacks(*state, "dso_short_name = '[vdso]'", "_start;*;main;in_vdso;*clock*;*");
}

static void unwinds_out_of_a_plt_stub(void **state)
{
    const char *const options[] = {"", "-Wl,--no-ld-generated-unwind-info"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        build(*state, options[i]);
        scratch_record(*state, "-e page-faults -c 50 --call-graph dwarf ./shapes plt");
        scratch_run(*state, "cpexport -qf perf.data out.db");
        assert_stacks(*state, "symbol = 'abs@plt'", "_start;*;main;in_plt;abs@plt");
    }
}

static void unwinds_children_and_threads(void **state)
{
    build(*state, "");
    record(*state, "child", 8192);
    assert_stacks(*state, IN_LEAF, "_start;*;main;in_child;leaf");
    record(*state, "thread", 8192);
    assert_stacks(*state, IN_LEAF, "[^[]*;thread_main;leaf");
}

static void a_short_copy_is_marked_and_its_remedy_works(void **state)
{
    build(*state, "");
    record(*state, "large-frame", 8192);
    assert_stacks(*state, IN_LEAF, "[[]truncated];in_large_frame;leaf");
    const char *option = "--call-graph dwarf,";
    const char *remedy = cause(*state, "stack copy");
    assert_contains(remedy, option);
    record(*state, "large-frame", (int)strtol(strstr(remedy, option) + strlen(option), NULL, 10));
    assert_stacks(*state, IN_LEAF, "_start;*;main;in_large_frame;leaf");
}

static void deep_recursion_stays_whole(void **state)
{
    build(*state, "");
    record(*state, "recursion", 32768);
    assert_stacks(*state, IN_LEAF, "_start;*;main;in_recursion;recurse;*;recurse;leaf");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT DISTINCT (SELECT count(*) FROM sample_frames WHERE sample_id = s.id "
                      "AND function = 'recurse') FROM samples_view s WHERE " IN_LEAF),
        "300");
}

static void a_static_program_needs_no_eh_frame_hdr(void **state)
{
    build(*state, "-static");
    assert_lacks(scratch_run(*state, "readelf -S shapes"), ".eh_frame_hdr");
    record(*state, "child", 8192);
    assert_stacks(*state, IN_LEAF, "_start;*;main;in_child;leaf");
}

static void a_missing_file_is_named(void **state)
{
    build(*state, "");
    record(*state, "child", 8192);
    scratch_run(*state, "rm -rf shapes .debug && cpexport -qf perf.data out.db");
    assert_stacks(*state, "dso_short_name = 'shapes'", "[[]truncated];unknown");
    assert_contains(cause(*state, "*/shapes"), "was not found");
}

static void a_stripped_function_is_one_symbol(void **state)
{
    build(*state, "");
    const char *size = scratch_run(*state, "printf %%d 0x$(nm -S shapes | awk '$4 == \"leaf\" "
                                           "{ print $2 }') && strip shapes");
    record(*state, "child", 8192);
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT sym_end - sym_start FROM samples JOIN symbols ON symbols.id = "
                      "symbol_id GROUP BY symbol_id ORDER BY count(*) DESC LIMIT 1"),
        size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(unwinds_through_a_signal_handler),
        scratch_test(unwinds_out_of_the_vdso),
        scratch_test(unwinds_out_of_a_plt_stub),
        scratch_test(unwinds_children_and_threads),
        scratch_test(a_short_copy_is_marked_and_its_remedy_works),
        scratch_test(deep_recursion_stays_whole),
        scratch_test(a_static_program_needs_no_eh_frame_hdr),
        scratch_test(a_missing_file_is_named),
        scratch_test(a_stripped_function_is_one_symbol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
