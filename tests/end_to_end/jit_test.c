// Names of generated code, with a JIT that runs one function after another at the same address.
#include "support/scratch.h"

#define GENERATED_SAMPLES                                                            \
    "FROM samples_view WHERE (dso_short_name LIKE '[JIT]%%' OR dso_short_name LIKE " \
    "'jitted-%%')"

// Returns the JIT's pid.
static const char *record(struct scratch *scratch, const char *arguments)
{
    scratch_run(scratch, "gcc -O2 \"$PROJECT\"/fixtures/programs/tiny_jit.c -o tiny_jit");
    scratch_record(scratch, arena_format(&scratch->strings, "%s >pid", arguments));
    return scratch_run(scratch, "cat pid");
}

// In the order in which they first ran.
static const char *generated_names(struct scratch *scratch, const char *arguments)
{
    scratch_run(scratch, "cpexport -f %s out.db", arguments);
    return scratch_query(scratch, "out.db",
                         "SELECT symbol " GENERATED_SAMPLES " GROUP BY symbol ORDER BY min(time)");
}

static const char *advice(struct scratch *scratch)
{
    return scratch_query(scratch, "out.db", "SELECT message FROM diagnostics");
}

static void the_later_line_of_a_perf_map_wins(void **state)
{
    const char *pid = record(*state, "-g ./tiny_jit map early 'late one'");
    const char *names = generated_names(*state, "perf.data");
    scratch_run(*state, "rm /tmp/perf-%s.map", pid);
    assert_string_equal(names, "late one");
    assert_contains(scratch_query(*state, "out.db", "SELECT symbol_source FROM dso_info"),
                    "/tmp/perf-");
}

// In a PID namespace the map has the inner pid, and lies in the container's /tmp.
static void a_map_from_a_container_is_sought_then_supplied(void **state)
{
    struct scratch *scratch = *state;
    const char *pid = record(scratch, "./tiny_jit map inside");
    scratch_run(scratch, "mv /tmp/perf-%s.map perf-1.map", pid);
    assert_string_equal(generated_names(scratch, "perf.data"), "unknown");
    assert_contains(advice(scratch), arena_format(&scratch->strings, "/tmp/perf-%s.map", pid));
    assert_contains(advice(scratch), "--perf-map");
    assert_string_equal(generated_names(scratch, "--perf-map $(cat pid)=perf-1.map perf.data"),
                        "inside");

    struct outcome wrong =
        scratch_expect(scratch, 0, "cpexport -qf --perf-map $(cat pid)=tiny_jit perf.data out.db");
    assert_contains(wrong.err, "lines not of the form");
}

static void a_dump_names_each_sample_as_perf_inject_does(void **state)
{
    record(*state, "-k mono -g ./tiny_jit dump 'JS:*a b.js:1' 'La/B;c([BZ)V' _ZN1d1eEv");
    const char *names = "JS:*a b.js:1\na.B.c(byte[], boolean)\nd::e";
    const char *expected =
        scratch_run(*state, "perf inject --jit -i perf.data -o injected.data && "
                            "perf script -i injected.data -G -F ip,sym,dso | "
                            "sed -n 's|^ *[0-9a-f]* \\(.*\\) (.*/jitted-.*|\\1|p' | tr '\\n' '|'");
    static const char *const recordings[] = {"perf.data", "injected.data"};
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        assert_string_equal(generated_names(*state, recordings[i]), names);
        assert_string_equal(scratch_query(*state, "out.db",
                                          "SELECT group_concat(symbol || '|', '') FROM (SELECT "
                                          "symbol " GENERATED_SAMPLES " ORDER BY time)"),
                            expected);
    }
}

static void without_the_monotonic_clock_a_reused_address_has_no_name(void **state)
{
    record(*state, "./tiny_jit dump only");
    assert_string_equal(generated_names(*state, "perf.data"), "only");
    record(*state, "./tiny_jit dump early late");
    assert_string_equal(generated_names(*state, "perf.data"), "unknown");
    assert_contains(advice(*state), "perf record -k mono");
}

static void a_moved_dump_is_missed_then_found_under_symfs(void **state)
{
    record(*state, "-k mono ./tiny_jit dump early late");
    scratch_run(*state, "mkdir -p root$PWD && mv jit-*.dump root$PWD");
    assert_string_equal(generated_names(*state, "perf.data"), "unknown");
    assert_contains(advice(*state), ".dump: No such file");
    assert_string_equal(generated_names(*state, "--symfs root perf.data"), "early\nlate");
}

// Before perf 6.0 they had no program header, and then one at offset and address 0.
static void files_from_an_older_perf_inject_are_read(void **state)
{
    static const char *const zeroed[] = {"seek=72 count=16", "seek=56 count=2"}; // then e_phnum
    record(*state, "-N -k mono ./tiny_jit dump early late");
    scratch_run(*state, "perf --buildid-dir cache inject --jit -i perf.data -o injected.data && "
                        "rm -rf cache jit-*.dump");
    for (size_t i = 0; i < COUNT_OF(zeroed); i++) {
        scratch_run(*state,
                    "for f in jitted-*; do dd if=/dev/zero of=$f bs=1 conv=notrunc %s; done",
                    zeroed[i]);
        assert_string_equal(generated_names(*state, "injected.data"), "early\nlate");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_later_line_of_a_perf_map_wins),
        scratch_test(a_map_from_a_container_is_sought_then_supplied),
        scratch_test(a_dump_names_each_sample_as_perf_inject_does),
        scratch_test(without_the_monotonic_clock_a_reused_address_has_no_name),
        scratch_test(a_moved_dump_is_missed_then_found_under_symfs),
        scratch_test(files_from_an_older_perf_inject_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
