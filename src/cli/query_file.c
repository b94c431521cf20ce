#include "cli/query_file.h"

#include "base/file.h"
#include "query/store.h"
#include "sqlite/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool path_beside(const char *path, const char *name, char beside[PATH_MAX])
{
    int folder_length = (int)(path_base_name(path) - path);
    return snprintf(beside, PATH_MAX, "%.*s%s", folder_length, path, name) < PATH_MAX;
}

// The files data.N of `perf record --threads` have no header to know them by.
static bool is_in_recording_folder(const char *path)
{
    const char *name = path_base_name(path);
    char header[PATH_MAX];
    enum file_content content;
    return strncmp(name, "data.", 5) == 0 && path_beside(path, "data", header) &&
           !file_identify(header, &content) && content == CONTENT_RECORDING;
}

bool query_file_check(const char *path, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return errno == ENOENT || FAIL_ERRNO(err, ERROR_OUTPUT, errno, "%s", path);
    if (!S_ISREG(status.st_mode))
        return FAIL(err, ERROR_OUTPUT,
                    "%s: is not a regular file; name one, or use -o - for standard output", path);
    enum file_content content;
    int code = file_identify(path, &content);
    if (code)
        return FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s", path);
    if (content == CONTENT_OTHER && !is_in_recording_folder(path))
        return true;
    return FAIL(err, ERROR_OUTPUT, "%s: is a %s, which cpquery never replaces; choose another name",
                path, content == CONTENT_DATABASE ? "database" : "perf recording");
}

// Returns 0 or an errno value.
static int write_and_rename(const char *temporary, const char *path, const struct text *contents,
                            mode_t mode)
{
    int fd = open(temporary, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode);
    if (fd < 0)
        return errno;
    int code = file_write_at(fd, contents->bytes, contents->length, 0);
    if (!code && fsync(fd) < 0)
        code = errno;
    if (close(fd) < 0 && !code)
        code = errno;
    if (!code && rename(temporary, path) < 0)
        code = errno;
    if (code)
        unlink(temporary);
    return code;
}

bool query_file_write(const char *path, const struct text *contents, mode_t mode, struct error *err)
{
    if (!query_file_check(path, err))
        return false;
    struct hidden_name name;
    char temporary[PATH_MAX];
    int code = hidden_name_choose(&name);
    if (!code && !path_beside(path, name.text, temporary))
        code = ENAMETOOLONG;
    if (!code) {
        // A signal waits for the moment that it takes, and so leaves no temporary file.
        sigset_t all, before;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, &before);
        code = write_and_rename(temporary, path, contents, mode);
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
    return !code || FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s: cannot be written", path);
}
