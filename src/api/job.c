#include "api/job.h"

#include "import/import.h"

#include <sys/stat.h>

bool job_report_progress(struct cpexport *job, struct cpexport_progress progress, struct error *err)
{
    const struct cpexport_options *options = &job->inputs.options;
    progress.bytes_read += job->merged.bytes_read;
    progress.samples += job->merged.samples;
    if (job->merged.bytes_total)
        progress.bytes_total = job->merged.bytes_total;
    if (options->on_progress && progress.bytes_read)
        options->on_progress(options->context, &progress);
    return !job->cancelled || FAIL(err, ERROR_CANCELLED, "cancelled");
}

static bool pass_progress(void *context, const struct record_batch *batch, uint64_t samples,
                          struct error *err)
{
    return job_report_progress(
        context, (struct cpexport_progress){batch->bytes_read, batch->bytes_total, samples}, err);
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

static bool is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

struct database *job_create_database(struct cpexport *job, mode_t mode, gid_t group, bool appends)
{
    const struct cpexport_options *options = &job->inputs.options;
    struct database_options output = {.path = options->database,
                                      .replace = options->flags & CPEXPORT_FORCE,
                                      .appends = appends,
                                      .sync = options->flags & CPEXPORT_SYNC ||
                                              is_stream(options->recording),
                                      .mode = mode,
                                      .group = group,
                                      .cancelled = &job->cancelled};
    for (size_t i = 1; i < options->input_count; i++)
        output.sync |= is_stream(options->inputs[i]);
    return database_create(&output, &job->error);
}

static bool export_into(struct cpexport *job, struct reader *reader, struct database *database,
                        struct export_outcome *outcome)
{
    struct symbol_search search = inputs_search_for(&job->inputs, reader_recording(reader));
    search.cancelled = &job->cancelled;
    search.workers = job->workers;
    struct export_job export = {.reader = reader,
                                .sink = database_sink(database),
                                .settings = &job->inputs.settings,
                                .spans = job->inputs.spans,
                                .span_count = job->inputs.options.span_count,
                                .search = &search,
                                .workers = job->workers,
                                .observer = {job, pass_progress, pass_trail}};
    return export_recording(&export, outcome, &job->error);
}

struct import_progress {
    struct cpexport *job;
    const struct export_outcome *outcome;
};

static bool pass_import_progress(void *context, uint64_t bytes_read, uint64_t bytes_total,
                                 struct error *err)
{
    const struct import_progress *of = context;
    return job_report_progress(
        of->job, (struct cpexport_progress){bytes_read, bytes_total, of->outcome->samples}, err);
}

static struct database *import_other(struct cpexport *job, const struct other_file *file,
                                     struct export_outcome *outcome, bool *complete)
{
    struct import_progress progress = {job, outcome};
    struct source source = {.file = *file,
                            .interruption.cancelled = &job->cancelled,
                            .progress = {pass_import_progress, &progress}};
    struct import_job import = {.source = &source,
                                .settings = &job->inputs.settings,
                                .asks_for_spans = job->inputs.options.span_count,
                                .workers = job->workers};
    struct database *database = NULL;
    if (source_open(&source, &job->error) &&
        (import.format = import_format_of(&source, &job->error)))
        database = job_create_database(job, file->mode, file->group, false);
    import.sink = database ? database_sink(database) : NULL;
    if (database && !import_profile(&import, outcome, &job->error)) {
        database_destroy(database);
        database = NULL;
    }
    *complete = !source.is_cut;
    source_close(&source);
    return database;
}

struct database *job_export(struct cpexport *job, const char *path, struct export_outcome *outcome,
                            bool *complete)
{
    struct other_file other = {.input.fd = -1};
    struct reader_options input = {path, job->workers, &job->cancelled, &other};
    struct reader *reader = reader_open(&input, &job->error);
    if (!reader)
        return other.input.fd < 0 ? NULL : import_other(job, &other, outcome, complete);
    const struct recording *recording = reader_recording(reader);
    struct database *database = job_create_database(job, recording->mode, recording->group, false);
    if (database && !export_into(job, reader, database, outcome)) {
        database_destroy(database);
        database = NULL;
    }
    *complete = recording->complete;
    reader_destroy(reader);
    return database;
}
