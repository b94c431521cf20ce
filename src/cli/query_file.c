#include "cli/query_file.h"

#include "base/file.h"
#include "base/file_kind.h"
#include "base/pending_file.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The files data.N of `perf record --threads` have no header to know them by.
static bool is_in_recording_folder(const char *path)
{
    const char *name = path_base_name(path);
    char header[PATH_MAX];
    enum file_kind kind;
    return strncmp(name, "data.", 5) == 0 &&
           snprintf(header, sizeof header, "%.*sdata", (int)(name - path), path) < PATH_MAX &&
           !file_identify(header, &kind) && kind == FILE_RECORDING;
}

bool query_file_check(const char *path, struct error *err)
{
    enum file_kind kind;
    int code = file_identify_entry(AT_FDCWD, path, &kind);
    if (code)
        return FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s", path);
    if (kind == FILE_MISSING)
        return true;
    if (kind == FILE_FOLDER || kind == FILE_LINK || kind == FILE_SPECIAL)
        return FAIL(err, ERROR_OUTPUT,
                    "%s: is not a regular file; name one, or use -o - for standard output", path);
    if (kind != FILE_DATABASE && kind != FILE_RECORDING && !is_in_recording_folder(path))
        return true;
    return FAIL(err, ERROR_OUTPUT, "%s: is a %s, which cpquery never replaces; choose another name",
                path, kind == FILE_DATABASE ? "database" : "perf recording");
}

// Returns 0 or an errno value.
static int write_and_publish(int folder, const char *name, const struct text *contents, mode_t mode)
{
    struct pending_file file;
    int code = pending_file_create(&file, folder, mode, mode);
    if (!code)
        code = file_write_at(file.fd, contents->bytes, contents->length, 0);
    if (!code)
        code = pending_file_prepare_to_replace(&file);
    if (!code)
        code = pending_file_publish(&file, name, true);
    pending_file_deinit(&file);
    return code;
}

bool query_file_write(const char *path, const struct text *contents, mode_t mode, struct error *err)
{
    if (!query_file_check(path, err))
        return false;
    int folder, code = folder_open_for(path, &folder);
    if (!code) {
        // A signal waits for the moment that it takes, and so leaves no hidden file.
        sigset_t all, before;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, &before);
        code = write_and_publish(folder, path_base_name(path), contents, mode);
        sigprocmask(SIG_SETMASK, &before, NULL);
        close(folder);
    }
    return !code || FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s: cannot be written", path);
}
