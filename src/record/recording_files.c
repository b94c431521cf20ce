#include "record/recording_files.h"

#include "base/file.h"
#include "base/file_kind.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define ENDING ".data"

static int create_kept(const char *path, bool replace)
{
    enum file_kind occupant;
    if (replace && !file_identify_entry(AT_FDCWD, path, &occupant) && occupant == FILE_RECORDING)
        unlink(path);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool recording_files_create(struct recording_files *files, size_t runs, const char *kept,
                            const char *database, bool replace, struct error *err)
{
    int folder_length = (int)(path_base_name(database) - database);
    for (size_t run = 1; run <= runs; run++) {
        char *path =
            !kept ? arena_format(&files->strings, "%.*sperf-XXXXXX" ENDING, folder_length, database)
            : runs > 1 ? arena_format(&files->strings, "%s.%zu", kept, run)
                       : arena_copy_string(&files->strings, kept);
        if (!path || !vector_reserve(&files->paths, run))
            return fail_no_memory(err);
        int fd = kept ? create_kept(path, replace) : mkostemps(path, strlen(ENDING), O_CLOEXEC);
        if (fd < 0 && errno == EEXIST)
            return FAIL(err, ERROR_OUTPUT, "%s: already exists; --force replaces a recording",
                        path);
        if (fd < 0)
            return FAIL_ERRNO(err, ERROR_OUTPUT, errno, "%s: cannot write the recording", path);
        close(fd);
        files->paths.items[files->paths.count++] = path;
    }
    return true;
}

void recording_files_cut(struct recording_files *files, size_t count)
{
    while (files->paths.count > count)
        unlink(files->paths.items[--files->paths.count]);
}

void recording_files_deinit(struct recording_files *files)
{
    vector_free(&files->paths);
    arena_deinit(&files->strings);
}
