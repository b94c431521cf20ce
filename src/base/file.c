#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_STEP = 64 * 1024
};

static int refusal(const struct stat *status)
{
    if (S_ISREG(status->st_mode))
        return 0;
    return S_ISDIR(status->st_mode) ? EISDIR : ENODEV;
}

int file_open_regular(const char *path, int *fd, struct stat *status)
{
    *fd = -1;
    int code = stat(path, status) < 0 ? errno : refusal(status);
    if (code)
        return code;
    // The path may have changed since: do not block on it, and look again.
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (opened < 0)
        return errno;
    code = fstat(opened, status) < 0 ? errno : refusal(status);
    if (code)
        close(opened);
    else
        *fd = opened;
    return code;
}

static int read_rest(int fd, size_t limit, const atomic_bool *stop, struct text *contents)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return errno;
    if ((uint64_t)status.st_size > limit)
        return EFBIG;
    size_t start = contents->length;
    for (size_t room = status.st_size ? (size_t)status.st_size + 1 : READ_STEP;; room = 1) {
        if (stop && atomic_load(stop))
            return ECANCELED;
        if (!text_reserve(contents, room))
            return ENOMEM;
        ssize_t got =
            read(fd, contents->bytes + contents->length, contents->capacity - contents->length - 1);
        if (got == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return errno;
        contents->length += got < 0 ? 0 : (size_t)got;
        contents->bytes[contents->length] = '\0';
        if (contents->length - start > limit)
            return EFBIG;
    }
}

int file_read_all(int fd, size_t limit, struct text *contents)
{
    return read_rest(fd, limit, NULL, contents);
}

int file_load(const char *path, enum path_origin origin, size_t limit, struct text *contents)
{
    return file_load_unless(NULL, path, origin, limit, contents);
}

int file_load_unless(const atomic_bool *stop, const char *path, enum path_origin origin,
                     size_t limit, struct text *contents)
{
    int fd;
    struct stat status;
    int code = 0;
    if (origin == PATH_FROM_RECORDING)
        code = file_open_regular(path, &fd, &status);
    else if ((fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)) < 0)
        code = errno;
    if (code)
        return code;
    code = read_rest(fd, limit, stop, contents);
    close(fd);
    return code;
}

int file_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (wrote < 0 && errno != EINTR)
            return errno;
        done += wrote < 0 ? 0 : (size_t)wrote;
    }
    return 0;
}

bool is_shortage(int code)
{
    return code == EMFILE || code == ENFILE || code == ENOMEM;
}

bool time_is_after(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool was_written_between(const struct stat *before, const struct stat *after)
{
    return before->st_size != after->st_size || !is_same_time(before->st_mtim, after->st_mtim);
}

const char *file_failure(int code)
{
    return code == ENODEV ? "Not a regular file" : strerrordesc_np(code);
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
