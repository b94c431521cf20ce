// Opening, reading and writing files. Failures come back as errno values, since a missing file is
// often no error: the caller knows whether to report it.
#pragma once

#include "base/text.h"

#include <stdatomic.h>
#include <sys/stat.h>

// Opens a path that came from a recording, for reading. Anything but a regular file is refused
// before it is opened, with EISDIR or ENODEV: a FIFO would block, and opening a device can act
// on it. Returns 0 or an errno value.
int file_open_regular(const char *path, int *fd, struct stat *status);

// Appends all that is left of `fd`, which may be a pipe or a /proc file of no stated size.
// Returns 0, EFBIG past `limit` bytes, or another errno value.
int file_read_all(int fd, size_t limit, struct text *contents);

// Opens and reads a whole file. A path that the user gave may also name a pipe.
enum path_origin {
    PATH_FROM_RECORDING,
    PATH_FROM_USER,
};
int file_load(const char *path, enum path_origin origin, size_t limit, struct text *contents);
// The same for a slow file. Gives up with ECANCELED once `stop`, which may be NULL, is set.
int file_load_unless(const atomic_bool *stop, const char *path, enum path_origin origin,
                     size_t limit, struct text *contents);

// Writes all `size` bytes at `offset`. Returns 0 or an errno value.
int file_write_at(int fd, const void *bytes, size_t size, uint64_t offset);

// Whether a value returned above says nothing of the file: descriptors or memory ran out.
bool is_shortage(int code);

bool time_is_after(struct timespec a, struct timespec b);
bool is_same_inode(const struct stat *a, const struct stat *b);
// For two looks at one inode. Its ctime is no evidence: that moves with every link, as when
// `perf record` puts a library into its build-id cache.
bool was_written_between(const struct stat *before, const struct stat *after);
#define FILE_CHANGED "the file was changed while it was read; export again when it is at rest"

// What a value returned above means, in words that follow a path and a colon.
const char *file_failure(int code);

// The part of `path` after its last slash.
const char *path_base_name(const char *path);
