// Under any limit on descriptors or memory, an export gives the rows that it gives without one, or
// it fails with the true cause and leaves no file.
#include "base/text.h"
#include "support/recording_builder.h"
#include "support/rich_recording.h"

#include <stdio.h>

// A sanitizer needs terabytes of address space, its own malloc and descriptors, so its builds leave
// the sweeps out.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

static void more_binaries_than_descriptors(void **state)
{
    struct scratch *s = *state;
    scratch_run(s, "for i in $(seq 200); do cp \"$PROJECT/%s/opt/demo/words\" $i; done",
                RICH_SYMFS);
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (int32_t pid = 1; pid <= 200; pid++) {
        add_mmap(b, .pid = pid, .start = 0x401000, .size = 0x1000, .offset = 0x1000,
                 .path = arena_format(&s->strings, "/%d", pid));
        add_sample(b, .pid = pid, .time = pid, .ip = 0x401020);
    }
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "ulimit -n 24; cpexport -j4 --lines --symfs . perf.data out.db");
    assert_int_equal(
        scratch_query_number(s, "out.db", "SELECT count(*) FROM symbols WHERE name != 'unknown'"),
        200);
}

#ifndef SANITIZED
struct sweep {
    struct scratch *scratch;
    const char *options, *cause, *right_rows;
    int failures, successes;
};

static struct sweep sweep_of(struct scratch *s, const char *options, const char *cause)
{
    return (struct sweep){s, options, cause,
                          .right_rows = scratch_run(s,
                                                    "cpexport -q %s perf.data out.db && "
                                                    "sqlite3 out.db .sha3sum && rm out.db",
                                                    options)};
}

// `launcher` is a command that runs another under a limit.
static void try_under(struct sweep *sweep, const char *launcher, int jobs)
{
    const char *outcome = scratch_run(sweep->scratch,
                                      "if %s cpexport -q -j%d %s perf.data out.db 2>err; then "
                                      "sqlite3 out.db .sha3sum; rm out.db; "
                                      "else echo \"status $? $(cat err)\"; test ! -e out.db; fi",
                                      launcher, jobs, sweep->options);
    if (strcmp(outcome, sweep->right_rows) == 0)
        sweep->successes++;
    else if (has_prefix(outcome, "status 1 ") && strstr(outcome, sweep->cause))
        sweep->failures++;
    else if (!has_prefix(outcome, "status 127 ")) // the dynamic linker could not start it
        fail_msg("%s cpexport -j%d %s: %s", launcher, jobs, sweep->options, outcome);
}

static void sweep_limits(struct scratch *s, const char *options)
{
    for (int jobs = 1; jobs <= 3; jobs += 2) {
        struct sweep files = sweep_of(s, options, "Too many open files"), memory = files;
        for (int limit = 4; files.successes < 3 && limit < 64; limit++)
            try_under(&files, arena_format(&s->strings, "prlimit --nofile=%d", limit), jobs);
        assert_true(files.failures && files.successes);
        memory.cause = "memory";
        for (long limit = 16 << 20; memory.successes < 3 && limit < 1L << 30; limit += limit / 24)
            try_under(&memory, arena_format(&s->strings, "prlimit --as=%ld", limit), jobs);
        assert_true(memory.failures && memory.successes);
    }
}

static void record_spin(struct scratch *s, const char *flags, const char *then, const char *how)
{
    scratch_run(s, "gcc -g -O1 %s -o spin \"$PROJECT/fixtures/programs/spin.c\" && %s", flags,
                then);
    scratch_record(s, arena_format(&s->strings, "%s ./spin 50", how));
}

static void with_the_kernel_and_no_build_ids(void **state)
{
    record_spin(*state, "-fno-omit-frame-pointer", "true", "-B -N -g");
    sweep_limits(*state, "");
}

static void with_unwinding_and_compressed_debug_sections(void **state)
{
    record_spin(*state, "-gz -fno-asynchronous-unwind-tables", "true",
                "--all-user --call-graph dwarf");
    sweep_limits(*state, "--inline --lines");
}

static void with_mini_debug_info(void **state)
{
    record_spin(*state, "",
                "objcopy --only-keep-debug spin mini && xz mini && strip spin && "
                "objcopy --add-section .gnu_debugdata=mini.xz spin",
                "--all-user");
    sweep_limits(*state, "");
}

static void with_a_jit_and_given_files(void **state)
{
    struct scratch *s = *state;
    struct builder *b = build_rich_recording(s, false);
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    sweep_limits(s,
                 arena_format(&s->strings, "--symfs \"$PROJECT/%s\" --kallsyms %s --perf-map %d=%s",
                              RICH_SYMFS, RICH_KALLSYMS, RICH_PID, RICH_PERF_MAP));
}

// A limit is met mostly by large allocations. This reaches the small ones of libelf and libdw.
static void with_an_allocation_failing_in_any_library(void **state)
{
    struct scratch *s = *state;
    scratch_run(s, "gcc -shared -fPIC -o fail.so \"$PROJECT/fixtures/programs/failing_malloc.c\"");
    scratch_run(
        s, "gcc -O1 -g -gz -gsplit-dwarf -fno-asynchronous-unwind-tables -static "
           "-nostartfiles -Wl,-z,max-page-size=65536 \"$PROJECT/fixtures/programs/no_libc.c\"");
    scratch_record(s, "--all-user -F 500 --call-graph dwarf,256 ./a.out");
    struct sweep sweep = sweep_of(s, "--inline --lines", "memory");
    for (long nth = 1; nth == 1 || remove(scratch_path(s, "struck")) == 0; nth++)
        try_under(&sweep, arena_format(&s->strings, "LD_PRELOAD=./fail.so FAIL_AT=%ld", nth), 1);
    assert_true(sweep.failures > 50);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(more_binaries_than_descriptors),
#ifndef SANITIZED
        scratch_test(with_the_kernel_and_no_build_ids),
        scratch_test(with_unwinding_and_compressed_debug_sections),
        scratch_test(with_mini_debug_info),
        scratch_test(with_a_jit_and_given_files),
        scratch_test(with_an_allocation_failing_in_any_library),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
