// The library as a program that embeds it meets it.
#include "cpexport.h"
#include "support/scratch.h"

#include <pthread.h>

static struct cpexport_options demo_options(struct scratch *s, const char *database)
{
    struct cpexport_options options = CPEXPORT_OPTIONS_INIT;
    options.recording = "fixtures/demo/perf.data";
    options.symfs = "fixtures/demo/symfs";
    options.database = scratch_path(s, database);
    return options;
}

static void assert_refused(const struct cpexport_options *options, enum cpexport_status status,
                           const char *cause)
{
    struct cpexport *job = cpexport_new();
    assert_int_equal(cpexport_run(job, options), status);
    assert_contains(cpexport_error(job), cause);
    cpexport_free(job);
}

static void the_outcome_matches_the_database(void **state)
{
    struct cpexport_options options = demo_options(*state, "out.db");
    options.max_stack = 2;
    options.flags |= CPEXPORT_AS_RECORDED;
    struct cpexport *job = cpexport_new();
    assert_int_equal(cpexport_run(job, &options), CPEXPORT_OK);
    assert_string_equal(cpexport_error(job), "");
    const struct cpexport_summary *summary = cpexport_get_summary(job);
    assert_int_equal(summary->samples,
                     scratch_query_number(*state, "out.db", "SELECT max(id) FROM samples"));
    assert_int_equal(summary->frames, 2 * summary->samples);
    assert_int_equal(summary->named_frames, summary->frames);
    assert_true(summary->complete);
    const struct cpexport_diagnostic *first = cpexport_get_diagnostic(job, 0);
    assert_string_equal(first->kind, "truncated_stack");
    assert_int_equal(first->count,
                     scratch_query_number(*state, "out.db", "SELECT count FROM diagnostics"));
    assert_null(cpexport_get_diagnostic(job, 1));
    assert_int_equal(cpexport_run(job, &options), CPEXPORT_BAD_OPTIONS);
    assert_string_equal(cpexport_version(), CPEXPORT_VERSION);
    cpexport_free(job);
}

static void errors_come_back_as_values(void **state)
{
    struct cpexport_options options = demo_options(*state, "no/out.db");
    assert_refused(&options, CPEXPORT_BAD_OUTPUT, "no/out.db");
    options.recording = "Makefile";
    assert_refused(&options, CPEXPORT_BAD_INPUT, "Makefile");
    options.recording = NULL;
    assert_refused(&options, CPEXPORT_BAD_OPTIONS, "recording");
    assert_refused(&(struct cpexport_options){0}, CPEXPORT_BAD_OPTIONS, "CPEXPORT_OPTIONS_INIT");
}

static void options_may_be_shorter_or_longer_than_the_librarys(void **state)
{
    struct {
        struct cpexport_options known;
        uint64_t later;
    } grown = {demo_options(*state, "long.db"), 1};
    grown.known.size = sizeof grown;
    assert_refused(&grown.known, CPEXPORT_BAD_OPTIONS, "unknown");
    grown.later = 0;
    struct cpexport_options old = demo_options(*state, "short.db");
    old.size = offsetof(struct cpexport_options, kallsyms);
    old.kallsyms = "/past/the/end";
    const struct cpexport_options *both[] = {&grown.known, &old};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct cpexport *job = cpexport_new();
        assert_int_equal(cpexport_run(job, both[i]), CPEXPORT_OK);
        cpexport_free(job);
    }
}

static void cancel(void *job, const struct cpexport_progress *progress)
{
    assert_in_range(progress->bytes_read, 1, progress->bytes_total);
    cpexport_cancel(job);
}

static void a_cancelled_export_leaves_nothing(void **state)
{
    struct cpexport *job = cpexport_new();
    struct cpexport_options options = demo_options(*state, "out.db");
    options.context = job;
    options.on_progress = cancel;
    assert_int_equal(cpexport_run(job, &options), CPEXPORT_CANCELLED);
    assert_contains(cpexport_error(job), "out.db: not written: cancelled");
    assert_string_equal(scratch_run(*state, "ls -A"), "");
    cpexport_free(job);
}

static void *export_repeatedly(void *options)
{
    bool ok = true;
    for (int i = 0; i < 10; i++) {
        struct cpexport *job = cpexport_new();
        ok &= job && cpexport_run(job, options) == CPEXPORT_OK;
        cpexport_free(job);
    }
    return ok ? options : NULL;
}

static void two_exports_run_at_once(void **state)
{
    struct cpexport_options options[] = {demo_options(*state, "a.db"),
                                         demo_options(*state, "b.db")};
    pthread_t threads[COUNT_OF(options)];
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        options[i].flags = CPEXPORT_FORCE | CPEXPORT_LINES;
        assert_int_equal(pthread_create(&threads[i], NULL, export_repeatedly, &options[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_string_equal(scratch_run(*state, "sqlite3 a.db .sha3sum"),
                        scratch_run(*state, "sqlite3 b.db .sha3sum"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_outcome_matches_the_database),
        scratch_test(errors_come_back_as_values),
        scratch_test(options_may_be_shorter_or_longer_than_the_librarys),
        scratch_test(a_cancelled_export_leaves_nothing),
        scratch_test(two_exports_run_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
