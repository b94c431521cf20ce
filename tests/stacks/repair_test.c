// Chains of frame pointers are mended from the code, or say where they are not whole.
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <stdio.h>

#define SOURCE "\"$PROJECT/fixtures/programs/hidden_callers.c\""

static void build(struct scratch *s, const char *options)
{
    scratch_require(s, "an x86-64 host", "test $(uname -m) = x86_64");
    scratch_run(s,
                "cc='gcc -O2 -g -fno-omit-frame-pointer %s' && "
                "$cc -DLIBRARY -shared -fPIC -o libways.so " SOURCE " && "
                "$cc -o app " SOURCE " -L. -lways -Wl,-rpath,\"$PWD\"",
                options);
}

static void record(struct scratch *s, const char *ways)
{
    char arguments[256];
    snprintf(arguments, sizeof arguments, "-N -e cpu-clock:u -F 4000 -g ./app %s", ways);
    scratch_record(s, arguments);
}

// The stacks that have a way's share of the samples, in order, without the C library's start code.
static const char *stacks(struct scratch *s, const char *options)
{
    scratch_run(s, "cpexport -qf %s perf.data out.db", options);
    return scratch_query(s, "out.db",
                         "SELECT substr(stack, instr(stack, ';') * (stack NOT GLOB '[[]*') + 1) "
                         "FROM samples JOIN stacks ON stacks.id = call_path_id "
                         "WHERE stack NOT GLOB '*dl_*' "
                         "GROUP BY 1 HAVING count(*) >= 10 ORDER BY min(time)");
}

static void a_hidden_caller_is_restored(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "direct deep tail through_thunk recursive leaf");
    assert_string_equal(stacks(s, ""), "main;direct;leaf\n"
                                       "main;deep;bare_middle;direct;leaf\n"
                                       "main;tail;leaf\n"
                                       "main;through_thunk;direct;leaf\n"
                                       "main;recursive;recursive;recursive;leaf\n"
                                       "main;leaf");
    assert_string_equal(scratch_query(s, "out.db", "SELECT as_recorded FROM recordings"), "0");
    assert_contains(scratch_run(s, "cpquery out.db info"), "repaired_stack");
    assert_contains(stacks(s, "--as-recorded"), "main;leaf\n");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT as_recorded, export_options, (SELECT count(*) FROM "
                                      "diagnostics WHERE kind = 'repaired_stack') FROM recordings"),
                        "1|--as-recorded|0");
}

static void calls_are_followed_through_the_plt_and_the_got(void **state)
{
    static const char *const options[] = {"", "-fno-plt", "-fcf-protection -Wl,-z,now,-z,ibtplt"};
    struct scratch *s = *state;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        build(s, options[i]);
        record(s, "import entry ifunc");
        assert_string_equal(stacks(s, ""), "main;import;library_leaf\n"
                                           "main;entry;library_entry;inner_leaf\n"
                                           "main;ifunc;implementation");
    }
}

static void a_restored_frame_is_the_recorded_ones_node(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "framed");
    for (int with_inlines = 0; with_inlines < 2; with_inlines++) {
        assert_string_equal(stacks(s, with_inlines ? "--inline" : ""),
                            "main;framed\nmain;framed;leaf");
        assert_string_equal(
            scratch_query(s, "out.db", "SELECT count(*) FROM stacks WHERE stack GLOB '*;framed'"),
            "1");
    }
}

static void a_restored_frame_has_what_its_calls_have_in_common(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "direct twice inlined two_inlined");
    assert_string_equal(stacks(s, "--inline"), "main;direct;leaf\n"
                                               "main;twice;leaf\n"
                                               "main;inlined;wrapper;leaf\n"
                                               "main;two_inlined;[skipped];leaf");
    stacks(s, "--lines");
    const char *query = "SELECT DISTINCT coalesce(line, 0) || char(10) FROM call_paths AS own "
                        "JOIN symbols ON symbols.id = own.symbol_id "
                        "JOIN call_paths AS callee ON callee.parent_id = own.id "
                        "LEFT JOIN call_path_lines AS l ON l.id = own.id WHERE name = ";
    assert_string_equal(scratch_query(s, "out.db", "%s 'direct'", query),
                        scratch_run(s, "grep -n 'the one call' " SOURCE " | cut -d: -f1"));
    assert_string_equal(scratch_query(s, "out.db", "%s 'twice'", query), "0\n");
}

static void what_cannot_be_named_is_skipped(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "indirect two_hidden");
    assert_string_equal(stacks(s, "--calls"), "main;indirect;[skipped];leaf\n"
                                              "main;two_hidden;[skipped];leaf");
    assert_string_equal(
        scratch_query(
            s, "out.db",
            "SELECT name FROM symbols JOIN symbol_kinds USING (id) WHERE kind = 'skipped'"),
        "[skipped]");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT count = (SELECT total_samples FROM functions WHERE "
                                      "function = '[skipped]') FROM diagnostics "
                                      "WHERE kind = 'skipped_frames'"),
                        "1");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT count(*) FROM calls JOIN stacks ON stacks.id = "
                                      "call_path_id WHERE stack GLOB '*skipped]' "
                                      "OR (stack GLOB '*;leaf' AND calls.parent_id)"),
                        "0");
    assert_contains(scratch_expect(s, 0, "cpexport -f perf.data out.db").err, "have gaps");
    assert_string_equal(stacks(s, "--max-stack 2"), "[truncated];leaf");
}

// As V8's builtins are.
static void code_without_unwind_information_tells_by_its_instructions(void **state)
{
    build(*state, "-g0 -fno-asynchronous-unwind-tables");
    record(*state, "direct indirect");
    assert_string_equal(stacks(*state, ""), "main;direct;leaf\n"
                                            "main;indirect;[skipped];leaf");
}

static void no_edge_touches_or_crosses_a_gap(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "indirect");
    scratch_run(s, "cpexport -q perf.data out.db && cpexport -q -o merged.db out.db");
    static const char *const databases[] = {"out.db", "merged.db"};
    for (size_t i = 0; i < COUNT_OF(databases); i++) {
        const char *db = databases[i];
        assert_string_equal(scratch_query(s, db,
                                          "SELECT count(*) FROM call_edges WHERE callee = 'leaf' "
                                          "OR '[skipped]' IN (caller, callee)"),
                            "0");
        assert_contains(scratch_run(s, "cpquery %s folded", db), "indirect;[skipped];leaf");
        assert_contains(scratch_run(s, "cpquery %s pprof -o - | gunzip | strings", db),
                        "[skipped]");
        assert_contains(scratch_run(s, "cpquery %s firefox -o - | gunzip -f", db), "[skipped]");
    }
    static const char *const selections[] = {"", "--comm app", "--hide main"};
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        const char *with = selections[i];
        assert_lacks(scratch_run(s, "cpquery out.db callees indirect %s", with), "skipped");
        assert_lacks(scratch_run(s, "cpquery out.db callees indirect %s", with), "leaf");
        assert_lacks(
            scratch_run(s, "cpquery out.db callees indirect %s --sql | sqlite3 out.db", with),
            "skipped");
    }
    assert_contains(scratch_expect(s, 0, "cpquery out.db callers leaf").err,
                    "[skipped] in the place");
}

static void garbage_goes_and_the_stack_is_cut(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "garbage");
    assert_string_equal(stacks(s, ""), "[truncated];clobberer");
    assert_contains(scratch_query(s, "out.db",
                                  "SELECT subject FROM diagnostics WHERE kind = 'truncated_stack' "
                                  "ORDER BY count DESC LIMIT 1"),
                    "frame pointers");
    assert_lacks(scratch_query(s, "out.db", "SELECT group_concat(name) FROM symbols"), "direct");
}

static void signals_leave_a_gap_and_fibers_are_whole(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "fiber");
    assert_string_equal(stacks(s, ""), "fiber_body;direct;leaf");
    record(s, "signalled");
    const char *stack = stacks(s, "");
    assert_contains(stack, ";handler;direct;leaf");
    assert_true(strstr(stack, "[skipped]") || strstr(stack, "[truncated]"));
}

static void stripped_start_code_is_still_a_start(void **state)
{
    struct scratch *s = *state;
    scratch_require(s, "an x86-64 host", "test $(uname -m) = x86_64");
    scratch_write_text(s, "app.cpp",
                       "#include <pthread.h>\n#include <thread>\n"
                       "volatile long n;\n"
                       "__attribute__((noipa)) void *spin(void *) { "
                       "for (long i = 0; i < 20000000; i++) n = i; return 0; }\n"
                       "int main() { pthread_t t; pthread_create(&t, 0, spin, 0); "
                       "pthread_join(t, 0); std::thread(spin, nullptr).join(); spin(0); }\n");
    // Nothing has a name in the first, and libstdc++ has lost its local ones in the second.
    static const char *const options[] = {"-static -s", ""};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        scratch_run(s, "g++ -O0 %s -pthread -o app app.cpp", options[i]);
        record(s, "");
        assert_lacks(stacks(s, ""), "[truncated]");
        assert_true(scratch_query_number(s, "out.db", "SELECT count(*) FROM samples") > 60);
    }
}

static void without_the_files_a_chain_stays_as_recorded(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "direct indirect garbage");
    scratch_run(s, "rm app && cpexport -q perf.data a.db && "
                   "cpexport -q --as-recorded perf.data b.db");
    assert_string_equal(scratch_run(s, "cpquery a.db folded --dso app"),
                        scratch_run(s, "cpquery b.db folded --dso app"));
}

// A process with generated code at 0x1000, beside a file of this name.
static struct builder *start_jit(struct scratch *s, const char *file, struct event_spec event)
{
    scratch_write_text(s, "map", "1000 100 f\n");
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    builder_add_event(b, &event);
    add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "//anon");
    add_mmap(b, .pid = 7, .start = 0x8000, .size = 0x1000, .path = file);
    return b;
}

// The stacks in order, and then the remedies.
static const char *export_jit(struct scratch *s, struct builder *b)
{
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport -qf --perf-map 7=map perf.data out.db");
    return scratch_query(s, "out.db",
                         "SELECT stack FROM samples JOIN stacks ON stacks.id = call_path_id "
                         "WHERE samples.id ORDER BY time; "
                         "SELECT message FROM diagnostics WHERE kind = 'truncated_stack'");
}

static void a_full_branch_stack_is_cut(void **state)
{
    struct builder *b = start_jit(
        *state, "/absent/app",
        (struct event_spec){.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK,
                            .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_BRANCH_STACK});
    uint64_t branches[3 * 32];
    for (size_t i = 0; i < COUNT_OF(branches); i++)
        branches[i] = i % 3 == 2 ? 0 : 0x1010;
    for (size_t calls = 31; calls <= 32; calls++)
        add_sample(b, .time = calls, .pid = 7, .ip = 0x1010,
                   .chain = WORDS(PERF_CONTEXT_USER, 0x1010), .branches = {branches, 3 * calls});
    const char *found = export_jit(*state, b);
    assert_int_equal(found[0], 'f');
    assert_contains(found, "f\n[truncated];f");
    assert_contains(found, "f\nThe CPU keeps");
}

static void generated_code_is_a_root_only_where_it_can_be(void **state)
{
    static const char *const cases[][2] = {
        {"/absent/beam.smp", "f\n[truncated];f\nf;unknown;f\nThe chain breaks off in code"},
        {"/absent/libjvm.so",
         "[truncated];f\n[truncated];f\n[truncated];f\nThe chain breaks off in Java's"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct builder *b = start_jit(*state, cases[i][0], (struct event_spec){0});
        add_sample(b, .time = 1, .pid = 7, .ip = 0x1010, .chain = WORDS(PERF_CONTEXT_USER, 0x1010));
        add_sample(b, .time = 2, .pid = 7, .ip = 0x1010,
                   .chain = WORDS(PERF_CONTEXT_USER, 0x1010, 0x5000, 0x6000));
        add_sample(b, .time = 3, .pid = 7, .ip = 0x1010,
                   .chain = WORDS(PERF_CONTEXT_USER, 0x1010, 0x5000, 0x1020));
        const char *found = export_jit(*state, b);
        assert_ptr_equal(strstr(found, cases[i][1]), found);
    }
}

static void a_remedy_fits_the_runtime(void **state)
{
    static const char *const cases[][2] = {{"/absent/libjvm.so", "PreserveFramePointer"},
                                           {"/absent/python3.12", "-X perf_jit"},
                                           {"/absent/node", "--perf-prof-unwinding-info"},
                                           {"/absent/luajit", "Have the runtime"}};
    static const uint64_t stack[8];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct builder *b = start_jit(*state, cases[i][0],
                                      (struct event_spec){.sample_type = DEFAULT_SAMPLE_TYPE |
                                                                         PERF_SAMPLE_REGS_USER |
                                                                         PERF_SAMPLE_STACK_USER,
                                                          .regs_user = 7 << 6,
                                                          .stack_user = sizeof stack,
                                                          .exclude_callchain_user = true});
        add_sample(b, .time = 1, .pid = 7, .ip = 0x1010,
                   .user_registers = WORDS(1, 0x20000, 0x1010),
                   .user_stack = {stack, sizeof stack});
        const char *found = export_jit(*state, b);
        for (size_t j = 0; j < COUNT_OF(cases); j++)
            assert_int_equal(strstr(found, cases[j][1]) != NULL, i == j);
    }
}

static void comparing_with_chains_as_recorded_has_a_remark(void **state)
{
    struct scratch *s = *state;
    build(s, "");
    record(s, "direct");
    scratch_run(s, "cpexport -q perf.data new.db && cpexport -q --as-recorded perf.data old.db");
    assert_contains(scratch_expect(s, 0, "cpquery old.db diff new.db").err, "--as-recorded");
    assert_contains(scratch_expect(s, 0, "cpquery new.db diff old.db -o d.html").err,
                    "--as-recorded");
    assert_lacks(scratch_expect(s, 0, "cpquery new.db diff new.db").err, "--as-recorded");
    assert_contains(scratch_expect(s, 0, "cpexport -o both.db old.db new.db").err, "as recorded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_hidden_caller_is_restored),
        scratch_test(calls_are_followed_through_the_plt_and_the_got),
        scratch_test(a_restored_frame_is_the_recorded_ones_node),
        scratch_test(a_restored_frame_has_what_its_calls_have_in_common),
        scratch_test(what_cannot_be_named_is_skipped),
        scratch_test(code_without_unwind_information_tells_by_its_instructions),
        scratch_test(no_edge_touches_or_crosses_a_gap),
        scratch_test(garbage_goes_and_the_stack_is_cut),
        scratch_test(signals_leave_a_gap_and_fibers_are_whole),
        scratch_test(stripped_start_code_is_still_a_start),
        scratch_test(without_the_files_a_chain_stays_as_recorded),
        scratch_test(a_full_branch_stack_is_cut),
        scratch_test(generated_code_is_a_root_only_where_it_can_be),
        scratch_test(a_remedy_fits_the_runtime),
        scratch_test(comparing_with_chains_as_recorded_has_a_remark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
