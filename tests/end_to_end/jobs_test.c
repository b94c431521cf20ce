// The rows do not depend on -j, whichever work the threads share.
#include "support/recording_builder.h"
#include "support/scratch.h"

static const char *hash_of_rows(struct scratch *s, const char *options, int jobs)
{
    return scratch_run(s, "cpexport -qf %s -j %d perf.data out.db 2>&1 && sqlite3 out.db .sha3sum",
                       options, jobs);
}

static void assert_same_rows(struct scratch *s, const char *options)
{
    const char *alone = hash_of_rows(s, options, 1);
    assert_string_equal(hash_of_rows(s, options, 2), alone);
    assert_string_equal(hash_of_rows(s, options, 16), alone);
}

static void assert_has_stack(struct scratch *s, const char *pattern)
{
    assert_true(scratch_query_number(
                    s, "out.db", "SELECT count(*) FROM stacks WHERE stack GLOB '%s'", pattern) > 0);
}

static void many_processes(void **state)
{
    scratch_run(*state, BUILD_DIR "/tests/tools/scaled_recording processes 30000 perf.data");
    assert_same_rows(*state, "");
    assert_int_equal(scratch_query_number(*state, "out.db", "SELECT max(id) FROM samples"), 30000);
}

static void build_shapes(struct scratch *s)
{
    scratch_run(s, "gcc -g -O2 -fomit-frame-pointer -pthread -o shapes "
                   "\"$PROJECT/fixtures/programs/stack_shapes.c\"");
}

static void unwound_stacks(void **state)
{
    build_shapes(*state);
    scratch_record(*state,
                   "-F 2000 --call-graph dwarf sh -c "
                   "'for shape in signal child thread large-frame; do ./shapes $shape; done'");
    assert_same_rows(*state, "");
    assert_has_stack(*state, "_start;*;main;*;leaf");
    assert_has_stack(*state, "[[]truncated];*;leaf");
    assert_same_rows(*state, "--inline --lines");
}

// The unwinder reads beyond what the reader brought along.
static void large_copies_of_the_stack(void **state)
{
    build_shapes(*state);
    scratch_record(*state,
                   "-e cpu-clock:u -F 1000 -m 1024 --call-graph dwarf,65528 ./shapes large-frame");
    assert_same_rows(*state, "");
    assert_has_stack(*state, "_start;*;main;*;leaf");
}

static void mended_stacks_of_many_processes(void **state)
{
    scratch_require(*state, "an x86-64 host", "test $(uname -m) = x86_64");
    scratch_run(
        *state,
        "cc=\"gcc -O2 -g -fno-omit-frame-pointer $PROJECT/fixtures/programs/hidden_callers.c\" && "
        "$cc -DLIBRARY -shared -fPIC -o libways.so && $cc -o app -L. -lways -Wl,-rpath,\"$PWD\"");
    scratch_record(*state, "-F 20000 -g sh -c 'for way in direct tail import entry ifunc indirect "
                           "inlined; do ./app $way & ls >/dev/null; done; wait'");
    assert_same_rows(*state, "--inline --lines");
    assert_same_rows(*state, "");
    assert_has_stack(*state, "*main;entry;library_entry;inner_leaf");
    assert_has_stack(*state, "*main;indirect;[[]skipped];leaf");
}

// The chain recurs, but in new maps.
static void a_runtime_is_that_of_the_present_program(void **state)
{
    static const char *const files[] = {"/absent/libjvm.so", "/absent/beam.smp"};
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    uint64_t time = 1;
    for (size_t i = 0; i < 4; i++) {
        if (i % 2 == 0)
            add_comm(b, .time = time++, .pid = 7, .name = "next", .exec = true);
        add_mmap(b, .time = time++, .pid = 7, .start = 0x1000 * (i + 1), .size = 0x1000,
                 .path = i % 2 ? files[i / 2] : "//anon");
        add_sample(b, .time = time++, .pid = 7, .ip = 0x1010,
                   .chain = WORDS(PERF_CONTEXT_USER, 0x1010));
    }
    builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    assert_same_rows(*state, "");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT samples.id FROM samples JOIN stacks ON stacks.id = "
                                      "call_path_id WHERE stack GLOB '[[]truncated]*'"),
                        "2");
}

// Paths are found in a task until the first sample of a traced event, and at once from then on.
// There are more chains than the cache has slots, and each comes twice.
static void a_traced_event_that_comes_late(void **state)
{
    const uint64_t chains = 150000;
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    add_event(b, .name = "context-switches", .type = PERF_TYPE_SOFTWARE,
              .config = PERF_COUNT_SW_CONTEXT_SWITCHES);
    for (uint64_t i = 0; i < 2 * chains; i++)
        add_sample(b, .time = i + 1, .pid = 7, .event = i == chains + 1000, .ip = 1 + i % chains,
                   .chain = WORDS(PERF_CONTEXT_USER, 1 + i % chains, 0x1000000 + i % chains % 100));
    builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    assert_same_rows(*state, "--as-recorded");
    assert_int_equal(
        scratch_query_number(
            *state, "out.db",
            "SELECT count(*) FROM samples JOIN call_paths ON call_paths.id = call_path_id "
            "JOIN call_path_totals USING (call_path_id) WHERE samples.ip = call_paths.ip AND "
            "self_samples = 2"),
        2 * chains - 2);
}

// Each function takes the address of the one before, so its name depends on the sample's time.
static void generated_code(void **state)
{
    scratch_run(*state, "gcc -O2 \"$PROJECT/fixtures/programs/tiny_jit.c\" -o tiny_jit");
    scratch_record(*state, "-k mono -F 10000 -g sh -c './tiny_jit dump first second third "
                           ">/dev/null; ./tiny_jit map mapped >pid'");
    scratch_run(*state, "mv /tmp/perf-$(cat pid).map map");
    assert_same_rows(*state, "--perf-map $(cat pid)=map");
    assert_has_stack(*state, "*first");
    assert_has_stack(*state, "*third");
    assert_has_stack(*state, "*mapped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(many_processes),
        scratch_test(unwound_stacks),
        scratch_test(large_copies_of_the_stack),
        scratch_test(mended_stacks_of_many_processes),
        scratch_test(a_traced_event_that_comes_late),
        scratch_test(a_runtime_is_that_of_the_present_program),
        scratch_test(generated_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
