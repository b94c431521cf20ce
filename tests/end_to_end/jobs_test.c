// The rows do not depend on -j, whichever work the threads share.
#include "support/scratch.h"

static const char *hash_of_rows(struct scratch *s, const char *options, int jobs)
{
    return scratch_run(s, "cpexport -qf %s -j %d perf.data out.db && sqlite3 out.db .sha3sum",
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

static void unwound_stacks(void **state)
{
    scratch_run(*state, "gcc -g -O2 -fomit-frame-pointer -pthread -o shapes "
                        "\"$PROJECT/fixtures/programs/stack_shapes.c\"");
    scratch_record(*state,
                   "-F 2000 --call-graph dwarf sh -c "
                   "'for shape in signal child thread large-frame; do ./shapes $shape; done'");
    assert_same_rows(*state, "");
    assert_has_stack(*state, "_start;*;main;*;leaf");
    assert_has_stack(*state, "[[]truncated];*;leaf");
    assert_same_rows(*state, "--inline --lines");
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
        scratch_test(generated_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
