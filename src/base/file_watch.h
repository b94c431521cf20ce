// Notices what would make a result wrong without any step having failed: a file that was passed
// over only for want of descriptors or memory, and one that was written to while it was mapped.
// It holds no descriptor. Any thread may use it.
#pragma once

#include "base/containers/vector.h"
#include "base/error.h"

#include <pthread.h>
#include <sys/stat.h>

struct watched_file {
    char *path;
    struct stat status;
    const void *bytes;
    uint64_t hash_of_ends;
};

struct file_watch {
    pthread_mutex_t lock;
    VECTOR(struct watched_file) files;
    struct error shortage; // the first
};

void file_watch_init(struct file_watch *watch);
void file_watch_deinit(struct file_watch *watch);

// Takes note of an errno value from reading `path`, if the fault is the machine's.
void file_watch_note_failure(struct file_watch *watch, const char *path, int code);

// `status` is from when the file was opened. `bytes` is NULL, or a mapping of the whole file that
// outlives the watch.
void file_watch_add(struct file_watch *watch, const char *path, const struct stat *status,
                    const void *bytes);

// False if there was a shortage, or a file has changed. It costs a system call for each file.
bool file_watch_check(struct file_watch *watch, struct error *err);
