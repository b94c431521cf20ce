// What the addresses of a chain stand for, and when it counts as cut or broken.
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <stdio.h>

#define TEXT 0xffffffff86000000
#define DEFERRED ((uint64_t)-640)
#define SIMPLEPERF_META_INFO 129

// Its libc is part of it, so that the trampolines have names.
#define WITH_FRAME_POINTERS "-static -O0 -fno-omit-frame-pointer"

static void build(struct scratch *s, const char *options)
{
    scratch_run(s,
                "gcc %s -fno-toplevel-reorder -o app \"$PROJECT/fixtures/programs/odd_returns.c\"",
                options);
}

// Gives the warnings.
static const char *record(struct scratch *s, const char *arguments)
{
    char all[128];
    snprintf(all, sizeof all, "-e cpu-clock:u -F 4000 %s", arguments);
    scratch_record(s, all);
    return scratch_run(s, "cpexport -qf perf.data out.db 2>&1");
}

static const char *commonest_stack(struct scratch *s)
{
    return scratch_query(s, "out.db",
                         "SELECT stack FROM samples JOIN stacks ON stacks.id = call_path_id "
                         "GROUP BY 1 ORDER BY count(*) DESC LIMIT 1");
}

static const char *export(struct scratch *s, struct builder *b, const char *options)
{
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport -qf %s perf.data out.db", options);
    return scratch_query(s, "out.db",
                         "SELECT stack FROM samples JOIN stacks ON stacks.id = call_path_id "
                         "WHERE samples.id > 0 ORDER BY time");
}

static void a_return_address_belongs_to_its_call_unless_it_was_planted(void **state)
{
    struct scratch *s = *state;
    build(s, WITH_FRAME_POINTERS);
    record(s, "-g ./app");
    assert_contains(commonest_stack(s), ";main;last_call;spin");
    record(s, "-g ./app signal");
    assert_contains(commonest_stack(s), "__restore_rt;handler;last_call;spin");
    record(s, "-g ./app fiber");
    assert_contains(commonest_stack(s), "__start_context;last_call;spin");
}

static void a_fibers_stack_is_whole(void **state)
{
    struct scratch *s = *state;
    build(s, "-static -O1");
    record(s, "--call-graph dwarf,1024 ./app fiber");
    assert_string_equal(commonest_stack(s), "__start_context;last_call;spin");
}

static void a_cut_stack_starts_at_a_function(void **state)
{
    struct scratch *s = *state;
    build(s, WITH_FRAME_POINTERS);
    record(s, "--call-graph dwarf,64 ./app");
    assert_string_equal(commonest_stack(s), "[truncated];main;last_call;spin");
    assert_contains(scratch_run(s, "cpquery out.db callees '[truncated]'"), "main");
    assert_int_equal(
        scratch_query_number(s, "out.db", "SELECT count(*) FROM call_paths WHERE ip = -1"), 0);
}

static void the_kernels_interrupted_addresses_are_exact(void **state)
{
    struct scratch *s = *state;
    scratch_write_text(s, "kallsyms",
                       "ffffffff86000000 T _text\nffffffff86000100 T asm_exc_page_fault\n"
                       "ffffffff86000200 T earlier\nffffffff86000300 T later\n"
                       "ffffffff86000400 T ret_from_fork\nffffffff86000500 T _etext\n");
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = TEXT, .size = 0x500,
             .offset = TEXT, .path = "[kernel.kallsyms]_text");
    const uint64_t chains[][2] = {{0x110, 0x300}, {0x310, 0x300}, {0x200, 0x400}};
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        add_sample(b, .mode = PERF_RECORD_MISC_KERNEL, .time = i + 1, .ip = TEXT + chains[i][0],
                   .chain = WORDS(PERF_CONTEXT_KERNEL, TEXT + chains[i][0], TEXT + chains[i][1]));
    assert_string_equal(export(s, b, "--kallsyms kallsyms"),
                        "later;asm_exc_page_fault\nearlier;later\nret_from_fork;earlier");
}

static void a_deferred_user_part_has_its_own_limit(void **state)
{
    struct scratch *s = *state;
    struct builder *b = builder_create(&(struct recording_spec){0});
    const uint64_t depths[] = {126, 127, 509, 510, 0}; // the last never comes
    for (uint64_t i = 0; i < COUNT_OF(depths); i++) {
        uint64_t words[512] = {i, depths[i]};
        add_sample(b, .time = 2 * i + 1, .pid = 7, .mode = PERF_RECORD_MISC_KERNEL, .ip = TEXT,
                   .chain = WORDS(PERF_CONTEXT_KERNEL, TEXT, DEFERRED, i));
        if (depths[i])
            add_raw(b, .time = 2 * i + 2, .pid = 7, .type = 22, .words = {words, 2 + depths[i]});
    }
    export(s, b, "");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT stack GLOB '?truncated*' FROM samples JOIN stacks ON "
                                      "stacks.id = call_path_id WHERE samples.id ORDER BY time"),
                        "0\n0\n0\n1\n1");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT subject, count FROM diagnostics "
                                      "WHERE kind = 'truncated_stack' ORDER BY 1"),
                        "deferred chain limit|1\ndeferred user chain|1");
}

static void a_chain_of_the_default_limit_that_reaches_the_start_is_whole(void **state)
{
    struct scratch *s = *state;
    scratch_write_text(s, "map", "1000 100 _start\n1100 100 f\n");
    struct builder *b = builder_create(&(struct recording_spec){.hostname = "elsewhere"});
    add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "//anon");
    uint64_t chain[128] = {PERF_CONTEXT_USER};
    for (size_t i = 1; i < COUNT_OF(chain); i++)
        chain[i] = 0x1110;
    add_sample(b, .time = 1, .pid = 7, .ip = 0x1110, .chain = {chain, COUNT_OF(chain)});
    chain[127] = 0x1010;
    add_sample(b, .time = 2, .pid = 7, .ip = 0x1110, .chain = {chain, COUNT_OF(chain)});
    const char *stacks = export(s, b, "--perf-map 7=map");
    assert_contains(stacks, "[truncated];f;f;");
    assert_contains(stacks, ";f;f\n_start;f;f;");
}

static void a_chain_that_fills_a_stated_limit_is_whole_if_it_could_not_go_on(void **state)
{
    struct scratch *s = *state;
    build(s, WITH_FRAME_POINTERS);
    scratch_record(s, "-e cpu-clock/call-graph=fp,max-stack=4/u -F 4000 ./app");
    scratch_run(s, "cpexport -qf perf.data out.db");
    assert_string_equal(commonest_stack(s), "__libc_start_call_main;main;last_call;spin");
    scratch_record(s, "-e cpu-clock/call-graph=fp,max-stack=3/u -F 4000 ./app");
    scratch_run(s, "cpexport -qf perf.data out.db");
    assert_string_equal(commonest_stack(s), "[truncated];main;last_call;spin");
}

static void a_branch_stacks_addresses_are_exact(void **state)
{
    struct scratch *s = *state;
    scratch_write_text(s, "map", "1000 100 earlier\n1100 100 caller\n1200 100 leaf\n");
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_BRANCH_STACK);
    add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "//anon");
    add_sample(b, .time = 1, .pid = 7, .ip = 0x1200, .chain = WORDS(PERF_CONTEXT_USER, 0x1200),
               .branches = WORDS(0x1100, 0x1200, 0));
    assert_string_equal(export(s, b, "--perf-map 7=map"), "caller;leaf");
}

// It has moved them into the call already.
static void simpleperfs_addresses_are_exact(void **state)
{
    struct scratch *s = *state;
    scratch_write_text(s, "map", "1000 100 earlier\n1100 100 caller\n1200 100 leaf\n");
    for (int by_simpleperf = 0; by_simpleperf < 2; by_simpleperf++) {
        struct builder *b = builder_create(&(struct recording_spec){0});
        add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "//anon");
        add_sample(b, .time = 1, .pid = 7, .ip = 0x1200,
                   .chain = WORDS(PERF_CONTEXT_USER, 0x1200, 0x1100));
        if (by_simpleperf)
            builder_add_feature(b, SIMPLEPERF_META_INFO, "key\0value", sizeof "key\0value");
        assert_string_equal(export(s, b, "--perf-map 7=map"),
                            by_simpleperf ? "caller;leaf" : "earlier;leaf");
    }
}

static void only_broken_frame_pointers_draw_a_warning(void **state)
{
    struct scratch *s = *state;
    build(s, "-O1 -fomit-frame-pointer");
    const char *warning = record(s, "-g ./app");
    assert_contains(warning, "Most stacks of app (");
    assert_contains(warning, "cannot be trusted");
    assert_contains(warning, "--call-graph dwarf");
    assert_true(scratch_query_number(s, "out.db",
                                     "SELECT count FROM diagnostics WHERE kind = 'broken_stack'"));
    assert_lacks(record(s, "--call-graph dwarf,1024 ./app"), "frame pointers");
    assert_lacks(record(s, "./app"), "frame pointers");
    build(s, WITH_FRAME_POINTERS " -s");
    assert_lacks(record(s, "-g ./app"), "frame pointers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_return_address_belongs_to_its_call_unless_it_was_planted),
        scratch_test(a_fibers_stack_is_whole),
        scratch_test(a_cut_stack_starts_at_a_function),
        scratch_test(the_kernels_interrupted_addresses_are_exact),
        scratch_test(a_deferred_user_part_has_its_own_limit),
        scratch_test(a_chain_of_the_default_limit_that_reaches_the_start_is_whole),
        scratch_test(a_chain_that_fills_a_stated_limit_is_whole_if_it_could_not_go_on),
        scratch_test(a_branch_stacks_addresses_are_exact),
        scratch_test(simpleperfs_addresses_are_exact),
        scratch_test(only_broken_frame_pointers_draw_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
