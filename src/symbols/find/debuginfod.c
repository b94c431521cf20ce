// The library is opened at first need: with libcurl behind it, linking it would cost every export
// more time than a small one takes.
#include "symbols/find/debuginfod.h"

#include "base/file.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOOK_UP(library, function) ((__typeof__(function) *)dlsym(library, #function))
#define WARN(report, ...)                                                                \
    diagnostics_add(&(report)->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, "--debuginfod", 1, \
                    __VA_ARGS__)

static bool is_cancelled(const atomic_bool *cancelled)
{
    return cancelled && atomic_load(cancelled);
}

// The library is loaded but not in the global scope, so its accessor is sought through a handle.
static int check_progress(debuginfod_client *client, long done, long total)
{
    (void)done, (void)total;
    void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    const atomic_bool *cancelled = LOOK_UP(library, debuginfod_get_user_data)(client);
    dlclose(library);
    return is_cancelled(cancelled);
}

static int query(void *library, enum download_kind kind, const struct build_id *id,
                 const atomic_bool *cancelled, char **path)
{
    debuginfod_client *client = LOOK_UP(library, debuginfod_begin)();
    if (!client)
        return ENOMEM;
    LOOK_UP(library, debuginfod_set_user_data)(client, (void *)cancelled);
    LOOK_UP(library, debuginfod_set_progressfn)(client, check_progress);
    int fd = (kind == DOWNLOAD_EXECUTABLE
                  ? LOOK_UP(library, debuginfod_find_executable)
                  : LOOK_UP(library, debuginfod_find_debuginfo))(client, id->bytes, id->size, path);
    LOOK_UP(library, debuginfod_end)(client);
    if (fd < 0)
        return is_cancelled(cancelled) ? ECANCELED : -fd;
    close(fd);
    return 0;
}

// NULL if there is none, or it is older than the newest call used here.
static void *open_library(void)
{
    void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_NODELETE);
    if (library && !LOOK_UP(library, debuginfod_get_user_data)) {
        dlclose(library);
        return NULL;
    }
    return library;
}

int debuginfod_download(enum download_kind kind, const struct build_id *id,
                        const struct symbol_search *search, struct search_report *report,
                        char **path)
{
    if (is_cancelled(search->cancelled))
        return ECANCELED;
    const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!servers || !servers[strspn(servers, " ")]) {
        WARN(report, "Nothing was downloaded, as no server is named. Set DEBUGINFOD_URLS.");
        return ENOSYS;
    }
    errno = 0;
    void *library = open_library();
    if (!library) {
        search_note_failure(search, DEBUGINFOD_SONAME, errno);
        WARN(report, "Nothing was downloaded, as " DEBUGINFOD_SONAME
                     " could not be loaded. Install the package libdebuginfod1.");
        return ENOSYS;
    }
    int code = query(library, kind, id, search->cancelled, path);
    dlclose(library);
    search_note_failure(search, "--debuginfod", code);
    if (!code || code == ENOMEM || code == ECANCELED)
        return code;
    search_report_tried(report, "debuginfod", "no %s: %s",
                        kind == DOWNLOAD_EXECUTABLE ? "executable" : "debug file",
                        code == ENOENT ? "no server has it" : file_failure(code));
    if (code != ENOENT)
        WARN(report, "A download failed: %s. Check DEBUGINFOD_URLS.", file_failure(code));
    return code;
}
