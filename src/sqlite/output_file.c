#include "sqlite/output_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    OWNER_ACCESS = S_IRUSR | S_IWUSR,
    ALL_ACCESS = 0666,
    LOCK_PAUSE_US = 20000,
};

// Under another group than that of `mode`, anyone may fall in either class, and so gets only what
// both had.
static mode_t mode_for_any_group(mode_t mode)
{
    mode_t common = mode >> 3 & mode & S_IRWXO;
    return (mode & S_IRWXU) | common << 3 | common;
}

// The file's group is known only once it exists. One with a name could be opened by then, so it
// starts with the narrower mode. Returns 0 or an errno value.
static int create(struct output_file *file, mode_t mode, gid_t group)
{
    int code = pending_file_create(&file->pending, file->destination.folder, mode,
                                   mode_for_any_group(mode));
    if (code)
        return code;
    struct stat status;
    if (fstat(file->pending.fd, &status) < 0)
        return errno;
    mode_t given = status.st_mode & ACCESSPERMS, wanted = given | OWNER_ACCESS;
    if (!*file->pending.hidden.text && status.st_gid != group)
        wanted &= mode_for_any_group(mode);
    return wanted != given && fchmod(file->pending.fd, wanted) < 0 ? errno : 0;
}

// The lock is on the first byte, which SQLite never locks. Whoever held it has replaced the file,
// so each try opens the name anew, and the lock counts only if the file still has that name.
static bool wait_for_turn(struct output_file *file, struct error *err)
{
    const struct destination *destination = &file->destination;
    for (; output_file_may_continue(file, err); usleep(LOCK_PAUSE_US)) {
        struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
        struct stat locked, named;
        file->lock =
            openat(destination->folder, destination->name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
        bool has_lock = file->lock >= 0 && fcntl(file->lock, F_OFD_SETLK, &first_byte) == 0;
        if (has_lock ? fstat(file->lock, &locked) ||
                           fstatat(destination->folder, destination->name, &named, 0)
                     : errno != EAGAIN)
            return destination_fail(destination, errno, err);
        if (has_lock && locked.st_ino == named.st_ino)
            return true;
        close(file->lock);
        file->lock = -1;
    }
    return false;
}

bool output_file_init(struct output_file *file, const struct database_options *options,
                      struct error *err)
{
    *file = (struct output_file){
        .cancelled = options->cancelled, .pending.fd = -1, .sync = options->sync, .lock = -1};
    if (!destination_init(&file->destination, options->path, options->replace, err) ||
        (options->appends && !wait_for_turn(file, err)))
        return false;
    int code = create(file, (options->mode & ALL_ACCESS) | OWNER_ACCESS, options->group);
    return !code || destination_fail(&file->destination, code, err);
}

void output_file_deinit(struct output_file *file)
{
    pending_file_deinit(&file->pending);
    if (file->lock >= 0)
        close(file->lock);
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
    int code = file_write_at(file->pending.fd, bytes, size, offset);
    return !code || destination_fail(&file->destination, code, err);
}

static int take_name(struct output_file *file, bool replacing)
{
    const struct destination *destination = &file->destination;
    struct moved_sidecars moved = {0};
    int code = sidecars_move_aside(destination, &moved);
    if (!code)
        code = pending_file_publish(&file->pending, destination->name, replacing);
    if (code) {
        sidecars_restore(destination, &moved);
        return code;
    }
    sidecars_remove(destination, &moved);
    return replacing || file->sync ? folder_sync(destination->folder) : 0;
}

bool output_file_publish(struct output_file *file, struct error *err)
{
    const struct destination *destination = &file->destination;
    bool replacing;
    if (!destination_check(destination, &replacing, err))
        return false;
    if (replacing || file->sync) {
        int code = pending_file_prepare_to_replace(&file->pending);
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
