#include "base/file_kind.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The first match holds.
static const struct signature {
    size_t offset, length;
    char bytes[16];
    enum file_kind kind;
} signatures[] = {
    {0, 8, "PERFILE2", FILE_RECORDING},
    {0, 8, "2ELIFREP", FILE_RECORDING},
    {0, 8, "PERFFILE", FILE_ANCIENT_RECORDING},
    {0, 8, "ELIFFREP", FILE_ANCIENT_RECORDING},
    {0, 16, "SQLite format 3", FILE_DATABASE},
    {0, 4, "\xd9\xd5\x05\xf9", FILE_SIDECAR}, // a journal
    {0, 3, "\x37\x7f\x06", FILE_SIDECAR},     // a WAL
    {0, 4, "\x18\xe2\x2d\x00", FILE_SIDECAR}, // a WAL's index, in either byte order
    {0, 4, "\x00\x2d\xe2\x18", FILE_SIDECAR},
    {0, 8, "", FILE_SIDECAR}, // any of them with no header at present
    {0, 4, "\177ELF", FILE_ELF},
    {0, 2, "\x1f\x8b", FILE_GZIP},
    {0, 5, "\3757zXZ", FILE_XZ},
    {0, 4, "\x28\xb5\x2f\xfd", FILE_ZSTD},
    {0, 3, "BZh", FILE_BZIP2},
    {0, 4, "PK\3\4", FILE_ZIP},
    {257, 5, "ustar", FILE_TAR},
};

enum file_kind file_kind_of(const void *start, size_t size)
{
    if (!size)
        return FILE_EMPTY;
    unsigned char sample[FILE_KIND_SAMPLE_SIZE] = {0};
    size = min_u64(size, sizeof sample);
    memcpy(sample, start, size);
    for (const struct signature *s = signatures; s < signatures + COUNT_OF(signatures); s++)
        if (memcmp(sample + s->offset, s->bytes, s->length) == 0)
            return s->kind;
    for (size_t i = 0; i < size; i++)
        if (sample[i] < '\t')
            return FILE_OTHER;
    return FILE_TEXT;
}

static int identify_and_close(int fd, enum file_kind *kind)
{
    char start[FILE_KIND_SAMPLE_SIZE];
    ssize_t got = read(fd, start, sizeof start);
    int code = got < 0 ? errno : 0;
    close(fd);
    if (got >= 0)
        *kind = file_kind_of(start, (size_t)got);
    return code;
}

int file_identify(const char *path, enum file_kind *kind)
{
    *kind = FILE_OTHER;
    int fd;
    struct stat status;
    int code = file_open_regular(path, &fd, &status);
    return code ? code : identify_and_close(fd, kind);
}

int file_identify_entry(int folder, const char *name, enum file_kind *kind)
{
    *kind = FILE_MISSING;
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? 0 : errno;
    if (!S_ISREG(status.st_mode)) {
        *kind = S_ISDIR(status.st_mode)   ? FILE_FOLDER
                : S_ISLNK(status.st_mode) ? FILE_LINK
                                          : FILE_SPECIAL;
        return 0;
    }
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    return fd < 0 ? errno : identify_and_close(fd, kind);
}
