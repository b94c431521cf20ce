// Fails the Nth of our own allocations, and the Nth write, for every N of a small export. The
// Makefile has the linker send those calls here.
#include "base/file.h"
#include "cpexport.h"
#include "support/rich_recording.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

struct fault {
    atomic_long countdown; // fails the call that finds it at 1
    atomic_bool struck;
};

// The wrapped functions take no context.
static struct fault allocation_fault, write_fault;

static bool strikes(struct fault *fault)
{
    if (fault->countdown <= 0 || fault->countdown-- != 1)
        return false;
    fault->struck = true;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, function, fault, failure, parameters, ...)                  \
    type __real_##function parameters;                                         \
    type __wrap_##function parameters;                                         \
    type __wrap_##function parameters                                          \
    {                                                                          \
        return strikes(&(fault)) ? (failure) : __real_##function(__VA_ARGS__); \
    }

WRAP(void *, malloc, allocation_fault, NULL, (size_t size), size)
WRAP(void *, calloc, allocation_fault, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, allocation_fault, NULL, (void *old, size_t size), old, size)
WRAP(char *, strdup, allocation_fault, NULL, (const char *text), text)
WRAP(char *, strndup, allocation_fault, NULL, (const char *text, size_t size), text, size)
WRAP(int, file_write_at, write_fault, ENOSPC, (int fd, const void *bytes, size_t size, uint64_t at),
     fd, bytes, size, at)

static int count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    assert_non_null(entries);
    int count = 0;
    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

// Returns whether the fault was reached. Leaks are for LeakSanitizer to find, in CI's ASan run.
static bool export_with_fault(struct scratch *s, const struct cpexport_options *options,
                              struct fault *fault, long nth, const char *right_rows)
{
    int files = count_entries(s->folder), descriptors = count_entries("/proc/self/fd");
    struct cpexport *job = cpexport_new();
    fault->struck = false;
    fault->countdown = nth;
    enum cpexport_status status = cpexport_run(job, options);
    fault->countdown = 0;

    if (status == CPEXPORT_OK) {
        // Only work done ahead of need may fail unnoticed, and then it changes nothing.
        if (strcmp(scratch_run(s, "sqlite3 out.db .sha3sum"), right_rows) != 0)
            fail_msg("fault %ld changed the rows without an error", nth);
        assert_int_equal(remove(options->database), 0);
    } else {
        bool is_write = fault == &write_fault;
        assert_true(fault->struck);
        assert_contains(cpexport_error(job), is_write ? "No space left" : "out of memory");
        assert_contains(cpexport_error(job), options->database);
        assert_int_equal(status, is_write ? CPEXPORT_BAD_OUTPUT : CPEXPORT_NO_MEMORY);
    }
    cpexport_free(job);
    assert_int_equal(count_entries(s->folder), files);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    return fault->struck;
}

// Returns how many calls there were to fail.
static long fail_each_call_of(struct scratch *s, const struct cpexport_options *options,
                              struct fault *fault)
{
    struct cpexport *job = cpexport_new();
    assert_int_equal(cpexport_run(job, options), CPEXPORT_OK);
    cpexport_free(job);
    const char *right_rows = scratch_run(s, "sqlite3 out.db .sha3sum && rm out.db");
    long nth = 1;
    while (export_with_fault(s, options, fault, nth, right_rows))
        nth++;
    return nth - 1;
}

static long fail_each_call(struct scratch *s, struct fault *fault, unsigned form, uint32_t jobs,
                           uint64_t flags)
{
    struct builder *b = build_rich_recording(s, false);
    struct cpexport_perf_map map = {RICH_PID, scratch_path(s, RICH_PERF_MAP)};
    struct cpexport_options options = CPEXPORT_OPTIONS_INIT;
    options.recording = builder_save(b, scratch_path(s, "perf.data"), form);
    builder_destroy(b);
    options.database = scratch_path(s, "out.db");
    options.kallsyms = scratch_path(s, RICH_KALLSYMS);
    options.symfs = RICH_SYMFS;
    options.perf_maps = &map;
    options.perf_map_count = 1;
    options.jobs = jobs;
    options.flags = flags;
    return fail_each_call_of(s, &options, fault);
}

static void any_allocation_may_fail(void **state)
{
    uint64_t flags = CPEXPORT_INLINE | CPEXPORT_LINES | CPEXPORT_CALLS | CPEXPORT_ANNOTATE;
    assert_true(fail_each_call(*state, &allocation_fault, SAVE_FILE, 1, flags) > 100);
}

static void any_allocation_may_fail_in_a_compressed_directory_on_any_thread(void **state)
{
    assert_true(fail_each_call(*state, &allocation_fault, SAVE_DIRECTORY | SAVE_ZSTD, 4, 0) > 100);
}

static void any_allocation_may_fail_in_a_pipe(void **state)
{
    assert_true(fail_each_call(*state, &allocation_fault, SAVE_PIPE, 1, 0) > 100);
}

static void any_allocation_may_fail_in_a_merge(void **state)
{
    scratch_run(*state, "xzcat \"$PROJECT\"/fixtures/formats/version-1.db.xz > old.db");
    struct cpexport_options options = CPEXPORT_OPTIONS_INIT;
    options.inputs =
        (const char *[]){scratch_path(*state, "old.db"), scratch_path(*state, "old.db")};
    options.input_count = 2;
    options.database = scratch_path(*state, "out.db");
    options.jobs = 1;
    assert_true(fail_each_call_of(*state, &options, &allocation_fault) > 100);
}

static void any_write_may_fail(void **state)
{
    assert_true(fail_each_call(*state, &write_fault, SAVE_FILE, 2, CPEXPORT_CALLS) > 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(any_allocation_may_fail),
        scratch_test(any_allocation_may_fail_in_a_compressed_directory_on_any_thread),
        scratch_test(any_allocation_may_fail_in_a_pipe),
        scratch_test(any_allocation_may_fail_in_a_merge),
        scratch_test(any_write_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
