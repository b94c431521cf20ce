// The public API: a job's life, from its options to its outcome.
#include "cpexport.h"

#include "api/merging.h"
#include "symbols/binary_cache.h"

#include <stdio.h>

struct cpexport *cpexport_new(void)
{
    return calloc(1, sizeof(struct cpexport));
}

void cpexport_free(struct cpexport *job)
{
    if (!job)
        return;
    inputs_deinit(&job->inputs);
    diagnostics_deinit(&job->outcome.diagnostics);
    vector_free(&job->diagnostics);
    free(job);
}

static bool publish_outcome(struct cpexport *job)
{
    const struct export_outcome *outcome = &job->outcome;
    job->summary.samples = outcome->samples;
    job->summary.call_paths = outcome->call_paths;
    job->summary.frames = outcome->frames;
    job->summary.named_frames = outcome->named_frames;
    vector_each (entry, &outcome->diagnostics.list) {
        struct cpexport_diagnostic published = {diagnostic_kind_name(entry->kind), entry->subject,
                                                entry->count, entry->message,
                                                diagnostic_kind_is_warning(entry->kind)};
        if (!vector_push(&job->diagnostics, published))
            return fail_no_memory(&job->error);
    }
    return true;
}

static bool write_database(struct cpexport *job)
{
    job->summary.recordings = 1;
    struct database *database =
        job_is_a_merge(job)
            ? job_merge(job)
            : job_export(job, job->inputs.options.recording, &job->outcome, &job->summary.complete);
    bool ok = database && publish_outcome(job) && database_commit(database, &job->error);
    database_destroy(database);
    return ok;
}

static bool run(struct cpexport *job, const struct cpexport_options *given)
{
    struct error *err = &job->error;
    const struct cpexport_options *options = &job->inputs.options;
    if (!inputs_init(&job->inputs, given, err))
        return false;
    // A stream cannot be read again, so the output is refused before any of it is consumed. A file
    // is opened first, since "that is a database" explains swapped arguments best.
    bool is_stream = strcmp(options->recording, "-") == 0;
    if (is_stream && !database_check_path(options->database, options->flags & CPEXPORT_FORCE, err))
        return false;

    struct binary_cache *binaries = job->inputs.search.binaries = binary_cache_create(err);
    job->inputs.search.watch = binaries ? binary_cache_watch(binaries) : NULL;
    job->workers = binaries ? workers_create(job->inputs.thread_count, err) : NULL;
    bool ok = job->workers && write_database(job);
    workers_destroy(job->workers);
    binary_cache_destroy(binaries);
    return ok;
}

enum cpexport_status cpexport_run(struct cpexport *job, const struct cpexport_options *options)
{
    static const enum cpexport_status statuses[] = {
        [ERROR_NO_MEMORY] = CPEXPORT_NO_MEMORY, [ERROR_INPUT] = CPEXPORT_BAD_INPUT,
        [ERROR_OUTPUT] = CPEXPORT_BAD_OUTPUT,   [ERROR_USAGE] = CPEXPORT_BAD_OPTIONS,
        [ERROR_CANCELLED] = CPEXPORT_CANCELLED,
    };
    struct error *err = &job->error;
    bool ok = job->has_run ? FAIL(err, ERROR_USAGE, "a job runs only once") : run(job, options);
    job->has_run = true;
    if (ok) {
        err->message[0] = '\0';
        return CPEXPORT_OK;
    }
    // These two arise where no file is at fault; say which one is missing as a result.
    if (err->kind == ERROR_NO_MEMORY || err->kind == ERROR_CANCELLED)
        error_set(err, err->kind, "%s: not written: %s", job->inputs.options.database,
                  err->kind == ERROR_CANCELLED ? "cancelled" : "out of memory");
    return statuses[err->kind];
}

void cpexport_cancel(struct cpexport *job)
{
    job->cancelled = true;
}

const char *cpexport_error(const struct cpexport *job)
{
    return job->error.message;
}

const struct cpexport_summary *cpexport_get_summary(const struct cpexport *job)
{
    return &job->summary;
}

const struct cpexport_diagnostic *cpexport_get_diagnostic(const struct cpexport *job, size_t index)
{
    return index < job->diagnostics.count ? &job->diagnostics.items[index] : NULL;
}

const char *cpexport_version(void)
{
    return CPEXPORT_VERSION;
}
