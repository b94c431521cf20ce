// The public API: joins the reader, the export core and the database.
#include "cpexport.h"

#include "api/inputs.h"
#include "export/exporter.h"
#include "sqlite/database.h"
#include "symbols/binary_cache.h"

#include <stdio.h>

struct cpexport {
    atomic_bool cancelled;
    bool has_run;
    struct inputs inputs;
    struct error error;
    struct export_outcome outcome;
    struct cpexport_summary summary;
    VECTOR(struct cpexport_diagnostic) diagnostics;
};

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

static bool pass_progress(void *context, const struct record_batch *batch, uint64_t samples,
                          struct error *err)
{
    struct cpexport *job = context;
    const struct cpexport_options *options = &job->inputs.options;
    if (options->on_progress && batch->bytes_read)
        options->on_progress(options->context, &(struct cpexport_progress){
                                                   batch->bytes_read, batch->bytes_total, samples});
    return !job->cancelled || FAIL(err, ERROR_CANCELLED, "cancelled");
}

static bool pass_trail(void *context, const char *dso, const char *trail, struct error *err)
{
    const struct cpexport_options *options = &((struct cpexport *)context)->inputs.options;
    for (const char *end; options->on_search && (end = strchr(trail, '\n')); trail = end + 1) {
        char *attempt = strndup(trail, (size_t)(end - trail));
        if (!attempt)
            return fail_no_memory(err);
        options->on_search(options->context, dso, attempt);
        free(attempt);
    }
    return true;
}

static bool publish_outcome(struct cpexport *job, const struct recording *recording)
{
    const struct export_outcome *outcome = &job->outcome;
    job->summary = (struct cpexport_summary){outcome->samples, outcome->call_paths, outcome->frames,
                                             outcome->named_frames, recording->complete};
    vector_each (entry, &outcome->diagnostics.list) {
        struct cpexport_diagnostic published = {diagnostic_kind_name(entry->kind), entry->subject,
                                                entry->count, entry->message,
                                                diagnostic_kind_is_warning(entry->kind)};
        if (!vector_push(&job->diagnostics, published))
            return fail_no_memory(&job->error);
    }
    return true;
}

static bool export_into_database(struct cpexport *job, struct reader *reader,
                                 struct workers *workers)
{
    struct inputs *inputs = &job->inputs;
    const struct recording *recording = reader_recording(reader);
    inputs_take_recording(inputs, recording);
    inputs->search.cancelled = &job->cancelled;
    struct database_options output = {.path = inputs->options.database,
                                      .replace = inputs->options.flags & CPEXPORT_FORCE,
                                      .mode = recording->mode,
                                      .group = recording->group,
                                      .cancelled = &job->cancelled};
    struct database *database = database_create(&output, &job->error);
    if (!database)
        return false;
    struct export_job export = {.reader = reader,
                                .sink = database_sink(database),
                                .settings = &inputs->settings,
                                .search = &inputs->search,
                                .workers = workers,
                                .observer = {job, pass_progress, pass_trail}};
    bool ok = export_recording(&export, &job->outcome, &job->error) &&
              publish_outcome(job, recording) && database_commit(database, &job->error);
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
    struct workers *workers = binaries ? workers_create(job->inputs.thread_count, err) : NULL;
    struct reader_options input = {options->recording, workers, &job->cancelled};
    struct reader *reader = workers ? reader_open(&input, err) : NULL;
    bool ok = reader && export_into_database(job, reader, workers);
    reader_destroy(reader);
    workers_destroy(workers);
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
