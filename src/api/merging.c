#include "api/merging.h"

#include "base/file_kind.h"
#include "merge/merger.h"
#include "merge/own_objects.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

static bool is_database(const char *path)
{
    enum file_kind kind;
    return strcmp(path, "-") != 0 && !file_identify(path, &kind) && kind == FILE_DATABASE;
}

bool job_is_a_merge(const struct cpexport *job)
{
    const struct cpexport_options *options = &job->inputs.options;
    return options->input_count > 1 || (options->input_count && is_database(options->inputs[0]));
}

// Of the file that holds the input's header. A stream is private, and has no size.
static bool examine(const char *path, struct stat *status, struct error *err)
{
    *status = (struct stat){0};
    if (strcmp(path, "-") != 0 && stat(path, status) < 0)
        return FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", path);
    char header[PATH_MAX];
    if (S_ISDIR(status->st_mode) && snprintf(header, sizeof header, "%s/data", path) < PATH_MAX)
        stat(header, status); // if it is missing, the reader says so
    if (!S_ISREG(status->st_mode))
        *status = (struct stat){.st_mode = S_IRUSR | S_IWUSR};
    return true;
}

// By name, since another append may replace the file at any moment.
static bool is_the_output(const struct cpexport_options *options, const char *path)
{
    char input[PATH_MAX], output[PATH_MAX];
    return strcmp(path, "-") != 0 && realpath(path, input) && realpath(options->database, output) &&
           strcmp(input, output) == 0;
}

// The output is no more readable than any input. One that is missing fails before any work.
static struct database *create_output(struct cpexport *job, bool appends)
{
    const struct cpexport_options *options = &job->inputs.options;
    mode_t mode = ACCESSPERMS;
    gid_t group = 0;
    for (size_t i = 0; i < options->input_count; i++) {
        struct stat status;
        if (!examine(options->inputs[i], &status, &job->error))
            return NULL;
        mode &= status.st_mode;
        group = !i || status.st_gid == group ? status.st_gid : (gid_t)-1;
        job->merged.bytes_total += status.st_size;
    }
    return job_create_database(job, mode, group, appends);
}

static bool add_database(struct cpexport *job, struct merger *merger, const char *path)
{
    const struct cpexport_options *options = &job->inputs.options;
    bool keeps_labels = options->input_count > 1 && is_the_output(options, path);
    struct store store;
    bool ok = store_open(&store, path, &job->error) &&
              merger_add(merger, &store, keeps_labels, &job->error);
    store_close(&store);
    return ok;
}

static bool add_recording(struct cpexport *job, struct merger *merger, const char *path)
{
    struct export_outcome outcome = {0};
    bool complete;
    struct database *database = job_export(job, path, &outcome, &complete);
    diagnostics_deinit(&outcome.diagnostics);
    struct store store = {0};
    sqlite3 *db = database ? database_read_back(database, &job->error) : NULL;
    bool ok = db && store_borrow(&store, db, path, &job->error) &&
              merger_add(merger, &store, false, &job->error);
    store_release(&store);
    database_destroy(database);
    return ok;
}

static bool add_input(struct cpexport *job, struct merger *merger, const char *path)
{
    struct stat status;
    if (!examine(path, &status, &job->error) ||
        !(is_database(path) ? add_database : add_recording)(job, merger, path))
        return false;
    job->merged.bytes_read += status.st_size;
    job->merged.samples = job->outcome.samples;
    return job_report_progress(job, (struct cpexport_progress){0}, &job->error);
}

static bool keep_own_objects(struct cpexport *job, struct database *output)
{
    struct store old = {0};
    sqlite3 *db = database_read_back(output, &job->error);
    bool ok = db && store_open(&old, job->inputs.options.database, &job->error) &&
              copy_own_objects(&old, db, &job->error);
    store_close(&old);
    return ok;
}

struct database *job_merge(struct cpexport *job)
{
    const struct cpexport_options *options = &job->inputs.options;
    bool appends = false;
    for (size_t i = 0; i < options->input_count; i++)
        appends |= is_the_output(options, options->inputs[i]);
    struct database *output = create_output(job, appends);
    struct merger *merger = output ? merger_create(database_sink(output), &job->inputs.settings,
                                                   job->workers, &job->outcome, &job->error)
                                   : NULL;
    bool ok = merger;
    for (size_t i = 0; ok && i < options->input_count; i++)
        ok = add_input(job, merger, options->inputs[i]);
    ok = ok && merger_finish(merger, &job->summary.recordings, &job->summary.complete, &job->error);
    merger_destroy(merger);
    if (ok && (!appends || keep_own_objects(job, output)))
        return output;
    // A cancelled job also interrupts the reading of a database that it wrote itself.
    if (job->cancelled)
        job->error.kind = ERROR_CANCELLED;
    database_destroy(output);
    return NULL;
}
