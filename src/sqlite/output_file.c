#include "sqlite/output_file.h"

#include "base/file.h"

#include <errno.h>

enum {
    OWNER_ACCESS = S_IRUSR | S_IWUSR,
    ALL_ACCESS = 0666,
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

bool output_file_init(struct output_file *file, const struct database_options *options,
                      struct error *err)
{
    *file = (struct output_file){.cancelled = options->cancelled, .pending.fd = -1};
    if (!destination_init(&file->destination, options->path, options->replace, err))
        return false;
    int code = create(file, (options->mode & ALL_ACCESS) | OWNER_ACCESS, options->group);
    return !code || destination_fail(&file->destination, code, err);
}

void output_file_deinit(struct output_file *file)
{
    pending_file_deinit(&file->pending);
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
    return replacing ? folder_sync(destination->folder) : 0;
}

bool output_file_publish(struct output_file *file, struct error *err)
{
    const struct destination *destination = &file->destination;
    bool replacing;
    if (!destination_check(destination, &replacing, err))
        return false;
    if (replacing) {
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
