#include "query/source/sources.h"

#include "base/containers/hash.h"
#include "base/file.h"
#include "query/source/source_file.h"

#include <errno.h>

struct known_file {
    int64_t dso_id;
    struct source_file file;
    char path[];
};

bool sources_check(const struct sources *sources, struct error *err)
{
    struct stat status;
    if (!sources->folder)
        return true;
    int code = stat(sources->folder, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    return !code || FAIL(err, ERROR_INPUT, "%s: %s", sources->folder, file_failure(code));
}

static void remark(struct sources *sources, const struct known_file *known)
{
    const char *path = text_string(&known->file.path);
    if (known->file.state == SOURCE_CHANGED)
        sources->output->note("warning: %s has changed since the build, so its lines may not fit",
                              path);
    else if (known->file.state == SOURCE_NEWER)
        sources->output->note("warning: %s is newer than the build; if it has changed, its lines "
                              "may not fit",
                              path);
    else if (known->file.state == SOURCE_FITS)
        return;
    else if (known->file.failure != ENOENT && known->file.failure != ENOTDIR)
        sources->output->note("%s is not shown: %s", known->path,
                              file_failure(known->file.failure));
    else if (!sources->absent_count++)
        sources->first_absent = known->path;
}

// A JIT's files have no row, and are only known to have been there for the recording.
static bool read_file(struct sources *sources, struct known_file *known)
{
    struct rows *row = &sources->evidence;
    if (!row->statement)
        *row = rows_start(&sources->selection->store,
                          "SELECT md5, size, modified, coalesce(built_by, latest) "
                          "FROM (SELECT max(recorded_at) AS latest FROM recordings) "
                          "LEFT JOIN source_files ON dso_id = ?1 AND path = ?2",
                          &sources->error);
    if (row->failed)
        return false;
    sqlite3_reset(row->statement);
    sqlite3_bind_int64(row->statement, 1, known->dso_id);
    sqlite3_bind_text(row->statement, 2, known->path, -1, SQLITE_STATIC);
    if (!rows_next(row))
        return false;
    struct source_evidence evidence = {rows_text(row, 0), rows_integer(row, 1),
                                       rows_integer(row, 2), rows_integer(row, 3)};
    if (!source_file_find(&known->file, known->path, sources->folder, &evidence))
        return fail_no_memory(&sources->error);
    remark(sources, known);
    return true;
}

static const struct source_file *find_file(struct sources *sources, int64_t dso_id,
                                           const char *path)
{
    struct hash_search search = {.key = hash_string(path, dso_id)};
    for (struct hash_slot *slot; (slot = hash_table_next(&sources->files, &search));) {
        const struct known_file *known = slot->pointer;
        if (known->dso_id == dso_id && !strcmp(known->path, path))
            return &known->file;
    }
    struct known_file *known = calloc(1, sizeof *known + strlen(path) + 1);
    if (!known || !hash_table_add_pointer(&sources->files, search.key, known)) {
        free(known);
        fail_no_memory(&sources->error);
        return NULL;
    }
    known->dso_id = dso_id;
    memcpy(known->path, path, strlen(path) + 1);
    return read_file(sources, known) ? &known->file : NULL;
}

const char *sources_line(struct sources *sources, int64_t dso_id, const char *path, int64_t line)
{
    if (sources->failed || !*path || line < 1)
        return "";
    const struct source_file *file = find_file(sources, dso_id, path);
    sources->failed = !file;
    return file ? source_file_line(file, line) : "";
}

static void source_line(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *path = (const char *)sqlite3_value_text(values[1]);
    sqlite3_result_text(context,
                        sources_line(sqlite3_user_data(context), sqlite3_value_int64(values[0]),
                                     path ? path : "", sqlite3_value_int64(values[2])),
                        -1, SQLITE_TRANSIENT);
}

// If this fails for lack of memory, so does the query that calls the function.
void sources_offer_to_sql(struct sources *sources)
{
    sqlite3_create_function(sources->selection->store.db, "source_line", 3,
                            SQLITE_UTF8 | SQLITE_DIRECTONLY, sources, source_line, NULL, NULL);
}

bool sources_finish(struct sources *sources, struct error *err)
{
    if (sources->absent_count == 1)
        sources->output->note("%s was not found; give its folder with --source-dir",
                              sources->first_absent);
    else if (sources->absent_count)
        sources->output->note("%zu source files were not found, such as %s; give their tree with "
                              "--source-dir",
                              sources->absent_count, sources->first_absent);
    sqlite3_finalize(sources->evidence.statement);
    for (size_t i = 0; i < sources->files.capacity; i++) {
        struct known_file *known = sources->files.slots[i].pointer;
        if (known)
            source_file_deinit(&known->file);
        free(known);
    }
    hash_table_deinit(&sources->files);
    if (sources->failed)
        *err = sources->error;
    return !sources->failed;
}
