#include "base/file_watch.h"

#include "base/containers/hash.h"
#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum {
    END_SIZE = 4096 // an ELF file's build id is at its start, and its section headers at its end
};

void file_watch_init(struct file_watch *watch)
{
    *watch = (struct file_watch){0};
    pthread_mutex_init(&watch->lock, NULL);
}

void file_watch_deinit(struct file_watch *watch)
{
    vector_each (file, &watch->files)
        free(file->path);
    vector_free(&watch->files);
    pthread_mutex_destroy(&watch->lock);
}

void file_watch_note_failure(struct file_watch *watch, const char *path, int code)
{
    if (!is_shortage(code))
        return;
    pthread_mutex_lock(&watch->lock);
    if (!watch->shortage.kind)
        error_set_errno(&watch->shortage, ERROR_INPUT, code, "%s", path);
    pthread_mutex_unlock(&watch->lock);
}

static uint64_t hash_ends(const struct watched_file *file)
{
    if (!file->bytes)
        return 0;
    // The last page may be a copy, which would show no change.
    size_t size = (size_t)file->status.st_size;
    size_t tail = min_u64(size, END_SIZE + (size_t)sysconf(_SC_PAGESIZE));
    return hash_bytes((const char *)file->bytes + size - tail, tail,
                      hash_bytes(file->bytes, min_u64(size, END_SIZE), 0));
}

void file_watch_add(struct file_watch *watch, const char *path, const struct stat *status,
                    const void *bytes)
{
    struct watched_file file = {strdup(path), *status, bytes, 0};
    file.hash_of_ends = hash_ends(&file);
    pthread_mutex_lock(&watch->lock);
    bool added = file.path && vector_push(&watch->files, file);
    pthread_mutex_unlock(&watch->lock);
    if (added)
        return;
    free(file.path);
    file_watch_note_failure(watch, path, ENOMEM);
}

// A file that is deleted or renamed over keeps its bytes, but can no longer be asked for its times.
// Then only the mapping shows whether it was written to before that, as when a tool has put the
// time of the last write back.
static bool has_changed(const struct watched_file *file)
{
    struct stat now;
    bool is_there = stat(file->path, &now) == 0 && is_same_inode(&now, &file->status);
    return (is_there && was_written_between(&file->status, &now)) ||
           hash_ends(file) != file->hash_of_ends;
}

bool file_watch_check(struct file_watch *watch, struct error *err)
{
    pthread_mutex_lock(&watch->lock);
    bool ok = !watch->shortage.kind;
    if (!ok)
        *err = watch->shortage;
    vector_each (file, &watch->files)
        if (ok && has_changed(file))
            ok = FAIL(err, ERROR_INPUT, "%s: " FILE_CHANGED, file->path);
    pthread_mutex_unlock(&watch->lock);
    return ok;
}
