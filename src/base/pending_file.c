#include "base/pending_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

int hidden_name_choose(struct hidden_name *name)
{
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) < 0)
        return errno;
    snprintf(name->text, sizeof name->text, ".cpexport-%016" PRIx64, random);
    return 0;
}

int folder_open_for(const char *path, int *folder)
{
    *folder = -1;
    int length = (int)(path_base_name(path) - path);
    char name[PATH_MAX] = ".";
    if (length && snprintf(name, sizeof name, "%.*s", length, path) >= PATH_MAX)
        return ENAMETOOLONG;
    *folder = open(name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return *folder < 0 ? errno : 0;
}

// A folder that we may not list cannot be synced, nor can those of some file systems.
int folder_sync(int folder)
{
    int fd = openat(folder, ".", O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (fd < 0)
        return errno == EACCES ? 0 : errno;
    int code = fsync(fd) < 0 && errno != EINVAL ? errno : 0;
    close(fd);
    return code;
}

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

int pending_file_create(struct pending_file *file, int folder, mode_t mode, mode_t mode_if_named)
{
    *file = (struct pending_file){.folder = folder, .fd = -1};
    return open_nameless(folder, mode, &file->fd)
               ? 0
               : open_hidden(folder, mode_if_named, &file->fd, &file->hidden);
}

void pending_file_deinit(struct pending_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (*file->hidden.text)
        unlinkat(file->folder, file->hidden.text, 0);
}

static int link_nameless(const struct pending_file *file, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, path, file->folder, name, AT_SYMLINK_FOLLOW) ? errno : 0;
}

// Only a file with a name can be renamed over another.
static int give_hidden_name(struct pending_file *file)
{
    struct hidden_name chosen;
    int code = hidden_name_choose(&chosen);
    if (!code && !(code = link_nameless(file, chosen.text)))
        file->hidden = chosen;
    return code;
}

int pending_file_prepare_to_replace(struct pending_file *file)
{
    if (fsync(file->fd) < 0)
        return errno;
    int code = *file->hidden.text ? 0 : give_hidden_name(file);
    return code ? code : folder_sync(file->folder);
}

static int rename_hidden(struct pending_file *file, const char *to, bool replacing)
{
    // A network file system may report a failed write as late as this.
    int closed = close(file->fd);
    file->fd = -1;
    if (closed < 0)
        return errno;

    int folder = file->folder;
    const char *from = file->hidden.text;
    int renamed = renameat2(folder, from, folder, to, replacing ? 0 : RENAME_NOREPLACE);
    if (renamed < 0 && errno == EINVAL) // NFS lacks the flag; the name was free a moment ago
        renamed = renameat(folder, from, folder, to);
    if (renamed < 0)
        return errno;
    file->hidden = (struct hidden_name){0};
    return 0;
}

int pending_file_publish(struct pending_file *file, const char *name, bool replacing)
{
    return *file->hidden.text ? rename_hidden(file, name, replacing) : link_nameless(file, name);
}

int folder_open_scratch(int folder, int *fd)
{
    struct pending_file file;
    int code = pending_file_create(&file, folder, S_IRUSR | S_IWUSR, S_IRUSR | S_IWUSR);
    *fd = file.fd;
    file.fd = -1;
    pending_file_deinit(&file);
    return code;
}
