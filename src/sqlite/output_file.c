#include "sqlite/output_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    OWNER_ACCESS = S_IRUSR | S_IWUSR,
    ALL_ACCESS = 0666,
};

// The static functions here return 0 or an errno value, if they return an int.

static int open_hidden(int folder, mode_t mode, int *fd, struct hidden_name *name)
{
    struct hidden_name chosen;
    int code = hidden_name_choose(&chosen);
    if (code)
        return code;
    *fd = openat(folder, chosen.text, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, mode);
    if (*fd < 0)
        return errno;
    *name = chosen;
    return 0;
}

// Any failure is left for open_hidden to get round or to report. Linking will take /proc.
static bool open_nameless(int folder, mode_t mode, int *fd)
{
    return access("/proc/self/fd", X_OK) == 0 &&
           (*fd = openat(folder, ".", O_RDWR | O_CLOEXEC | O_TMPFILE, mode)) >= 0;
}

static int link_nameless(const struct output_file *file, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, path, file->destination.folder, name, AT_SYMLINK_FOLLOW) ? errno : 0;
}

// Under another group than that of `mode`, anyone may fall in either class, and so gets only what
// both had.
static mode_t mode_for_any_group(mode_t mode)
{
    mode_t common = mode >> 3 & mode & S_IRWXO;
    return (mode & S_IRWXU) | common << 3 | common;
}

// The file's group is known only once it exists. One with a name could be opened by then, so it
// starts with the narrower mode.
static int create(struct output_file *file, mode_t mode, gid_t group)
{
    int folder = file->destination.folder;
    bool nameless = open_nameless(folder, mode, &file->fd);
    int code =
        nameless ? 0 : open_hidden(folder, mode_for_any_group(mode), &file->fd, &file->hidden);
    if (code)
        return code;
    struct stat status;
    if (fstat(file->fd, &status) < 0)
        return errno;
    mode_t given = status.st_mode & ACCESSPERMS, wanted = given | OWNER_ACCESS;
    if (nameless && status.st_gid != group)
        wanted &= mode_for_any_group(mode);
    return wanted != given && fchmod(file->fd, wanted) < 0 ? errno : 0;
}

bool output_file_init(struct output_file *file, const struct database_options *options,
                      struct error *err)
{
    *file = (struct output_file){.cancelled = options->cancelled, .fd = -1};
    if (!destination_init(&file->destination, options->path, options->replace, err))
        return false;
    int code = create(file, (options->mode & ALL_ACCESS) | OWNER_ACCESS, options->group);
    return !code || destination_fail(&file->destination, code, err);
}

void output_file_deinit(struct output_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (*file->hidden.text)
        unlinkat(file->destination.folder, file->hidden.text, 0);
    destination_deinit(&file->destination);
}

bool output_file_may_continue(const struct output_file *file, struct error *err)
{
    return !output_file_is_cancelled(file) ||
           FAIL(err, ERROR_CANCELLED, "%s: not written, as the export was cancelled",
                file->destination.path);
}

bool output_file_write(const struct output_file *file, const void *bytes, size_t size,
                       uint64_t offset, struct error *err)
{
    if (!output_file_may_continue(file, err))
        return false;
    int code = file_write_at(file->fd, bytes, size, offset);
    return !code || destination_fail(&file->destination, code, err);
}

int output_file_open_scratch(const struct output_file *file, int *fd)
{
    int folder = file->destination.folder;
    if (open_nameless(folder, OWNER_ACCESS, fd))
        return 0;
    struct hidden_name name;
    int code = open_hidden(folder, OWNER_ACCESS, fd, &name);
    if (!code)
        unlinkat(folder, name.text, 0);
    return code;
}

// Only a file with a name can be renamed over another.
static int give_hidden_name(struct output_file *file)
{
    struct hidden_name chosen;
    int code = hidden_name_choose(&chosen);
    if (!code && !(code = link_nameless(file, chosen.text)))
        file->hidden = chosen;
    return code;
}

// A folder that we may not list cannot be synced, nor can those of some file systems.
static int sync_folder(int folder)
{
    int fd = openat(folder, ".", O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (fd < 0)
        return errno == EACCES ? 0 : errno;
    int code = fsync(fd) < 0 && errno != EINVAL ? errno : 0;
    close(fd);
    return code;
}

static int make_durable(struct output_file *file)
{
    if (fsync(file->fd) < 0)
        return errno;
    int code = *file->hidden.text ? 0 : give_hidden_name(file);
    return code ? code : sync_folder(file->destination.folder);
}

static int rename_hidden(struct output_file *file, bool replacing)
{
    // A network file system may report a failed write as late as this.
    int closed = close(file->fd);
    file->fd = -1;
    if (closed < 0)
        return errno;

    int folder = file->destination.folder;
    const char *from = file->hidden.text, *to = file->destination.name;
    int renamed = renameat2(folder, from, folder, to, replacing ? 0 : RENAME_NOREPLACE);
    if (renamed < 0 && errno == EINVAL) // NFS lacks the flag; the name was free a moment ago
        renamed = renameat(folder, from, folder, to);
    if (renamed < 0)
        return errno;
    file->hidden = (struct hidden_name){0};
    return 0;
}

static int take_name(struct output_file *file, bool replacing)
{
    const struct destination *destination = &file->destination;
    struct moved_sidecars moved = {0};
    int code = sidecars_move_aside(destination, &moved);
    if (!code)
        code = *file->hidden.text ? rename_hidden(file, replacing)
                                  : link_nameless(file, destination->name);
    if (code) {
        sidecars_restore(destination, &moved);
        return code;
    }
    sidecars_remove(destination, &moved);
    return replacing ? sync_folder(destination->folder) : 0;
}

bool output_file_publish(struct output_file *file, struct error *err)
{
    const struct destination *destination = &file->destination;
    bool replacing;
    if (!destination_check(destination, &replacing, err))
        return false;
    if (replacing) {
        int code = make_durable(file);
        if (code)
            return destination_fail(destination, code, err);
        // Syncing can take seconds.
        if (!destination_check(destination, &replacing, err))
            return false;
    }
    if (!output_file_may_continue(file, err))
        return false;
    int code = take_name(file, replacing);
    return !code || destination_fail(destination, code, err);
}
