#include "sqlite/output_vfs.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(misc-unused-parameters): libsqlite3 sets the signatures
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct vfs_file {
    sqlite3_file base;
    struct output_vfs *vfs;
    int fd;
};

static int descriptor(sqlite3_file *file)
{
    return ((struct vfs_file *)file)->fd;
}

// Turns 0 or an errno value into a result code.
static int result_of(sqlite3_file *file, int code)
{
    struct output_vfs *vfs = ((struct vfs_file *)file)->vfs;
    if (!vfs->failure)
        vfs->failure = code;
    return code ? SQLITE_IOERR : SQLITE_OK;
}

static int close_file(sqlite3_file *file)
{
    if (descriptor(file) != ((struct vfs_file *)file)->vfs->output->pending.fd)
        close(descriptor(file));
    return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    ssize_t got = pread(descriptor(file), bytes, (size_t)size, offset);
    if (got < 0)
        return result_of(file, errno);
    memset((char *)bytes + got, 0, (size_t)(size - got));
    return got < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    return result_of(file, file_write_at(descriptor(file), bytes, (size_t)size, (uint64_t)offset));
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return result_of(file, ftruncate(descriptor(file), size) < 0 ? errno : 0);
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = lseek(descriptor(file), 0, SEEK_END);
    return result_of(file, *size < 0 ? errno : 0);
}

static int do_nothing(sqlite3_file *file, int flags)
{
    return SQLITE_OK;
}

static int deny_reserved_lock(sqlite3_file *file, int *reserved)
{
    *reserved = false;
    return SQLITE_OK;
}

static int decline_control(sqlite3_file *file, int operation, void *argument)
{
    return SQLITE_NOTFOUND;
}

static int claim_no_characteristics(sqlite3_file *file)
{
    return 0;
}

static const sqlite3_io_methods file_methods = {
    .iVersion = 1,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = do_nothing,
    .xFileSize = measure_file,
    .xLock = do_nothing,
    .xUnlock = do_nothing,
    .xCheckReservedLock = deny_reserved_lock,
    .xFileControl = decline_control,
    .xSectorSize = claim_no_characteristics,
    .xDeviceCharacteristics = claim_no_characteristics,
};

static int open_file(sqlite3_vfs *base, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    struct output_vfs *vfs = (struct output_vfs *)base;
    struct vfs_file *opened = (struct vfs_file *)file;
    *opened = (struct vfs_file){.vfs = vfs, .fd = vfs->output->pending.fd};
    // The output's folder is the one place that is known to be writable and meant for large files.
    int folder = vfs->output->destination.folder;
    int code = flags & SQLITE_OPEN_MAIN_DB ? 0 : folder_open_scratch(folder, &opened->fd);
    if (!code)
        file->pMethods = &file_methods;
    if (granted)
        *granted = flags;
    return result_of(file, code);
}

static int delete_nothing(sqlite3_vfs *base, const char *name, int sync_folder)
{
    return SQLITE_OK;
}

static int find_nothing(sqlite3_vfs *base, const char *name, int flags, int *found)
{
    *found = false;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *base, const char *name, int size, char *full_name)
{
    snprintf(full_name, (size_t)size, "%s", name);
    return SQLITE_OK;
}
// NOLINTEND(misc-unused-parameters)

int output_vfs_register(struct output_vfs *vfs, const struct output_file *output)
{
    const sqlite3_vfs *system = sqlite3_vfs_find("unix");
    if (!system)
        return SQLITE_NOMEM; // the library could not start
    snprintf(vfs->name, sizeof vfs->name, "cpexport-%p", (void *)vfs);
    vfs->output = output;
    vfs->base = (sqlite3_vfs){
        .iVersion = 1,
        .szOsFile = sizeof(struct vfs_file),
        .mxPathname = NAME_MAX,
        .zName = vfs->name,
        .xOpen = open_file,
        .xDelete = delete_nothing,
        .xAccess = find_nothing,
        .xFullPathname = keep_name,
        .xRandomness = system->xRandomness,
        .xSleep = system->xSleep,
        .xCurrentTime = system->xCurrentTime,
    };
    return sqlite3_vfs_register(&vfs->base, false);
}

void output_vfs_unregister(struct output_vfs *vfs)
{
    if (vfs->output)
        sqlite3_vfs_unregister(&vfs->base);
}
