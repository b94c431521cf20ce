#include "sqlite/destination.h"

#include "base/file.h"
#include "base/file_kind.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char *const sidecar_suffixes[SIDECAR_COUNT] = {"-journal", "-wal", "-shm"};

struct sidecar_name {
    char text[PATH_MAX + sizeof "-journal"];
};

static struct sidecar_name sidecar_name(const struct destination *destination, size_t which)
{
    struct sidecar_name name;
    snprintf(name.text, sizeof name.text, "%s%s", destination->name, sidecar_suffixes[which]);
    return name;
}

// NULL for a regular file that is of no special concern here.
static const char *describe_precious(enum file_kind occupant)
{
    switch (occupant) {
    case FILE_DATABASE:
        return "is a database";
    case FILE_RECORDING:
        return "is a perf recording (are the arguments swapped?)";
    case FILE_FOLDER:
        return "is a directory";
    case FILE_LINK:
        return "is a symbolic link";
    case FILE_SPECIAL:
        return "is not a regular file";
    default:
        return NULL;
    }
}

// A damaged sidecar cannot be told from a file that has such a name by chance: that takes --force.
static bool check_sidecar(const struct destination *destination, size_t which, struct error *err)
{
    const char *path = destination->path, *suffix = sidecar_suffixes[which];
    enum file_kind occupant;
    int code =
        file_identify_entry(destination->folder, sidecar_name(destination, which).text, &occupant);
    if (code && code != ENAMETOOLONG)
        return FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s%s", path, suffix);
    bool may_be_forced = !describe_precious(occupant);
    if (occupant == FILE_MISSING || occupant == FILE_SIDECAR || occupant == FILE_EMPTY ||
        (may_be_forced && destination->replace))
        return true;
    return FAIL(err, ERROR_OUTPUT,
                "%s%s: SQLite would take this for a part of the new database; move it away%s", path,
                suffix, may_be_forced ? ", or use --force to remove it" : "");
}

bool destination_check(const struct destination *destination, bool *occupied, struct error *err)
{
    enum file_kind occupant;
    int code = file_identify_entry(destination->folder, destination->name, &occupant);
    if (code)
        return destination_fail(destination, code, err);
    *occupied = occupant != FILE_MISSING;
    const char *description = describe_precious(occupant);
    if (*occupied && occupant != FILE_DATABASE)
        return FAIL(
            err, ERROR_OUTPUT, "%s: %s; --force replaces only a database, so choose another name",
            destination->path, description ? description : "exists and is not an SQLite database");
    if (*occupied && !destination->replace)
        return destination_fail(destination, EEXIST, err);
    for (size_t i = 0; i < SIDECAR_COUNT; i++)
        if (!check_sidecar(destination, i, err))
            return false;
    return true;
}

bool destination_fail(const struct destination *destination, int code, struct error *err)
{
    if (code == EEXIST)
        return FAIL(err, ERROR_OUTPUT, "%s: already exists; use --force to replace it",
                    destination->path);
    return FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s: cannot write the database", destination->path);
}

bool destination_init(struct destination *destination, const char *path, bool replace,
                      struct error *err)
{
    destination->folder = -1;
    destination->replace = replace;
    if (!*path)
        return FAIL(err, ERROR_OUTPUT, "the output's name is empty");
    if (snprintf(destination->path, PATH_MAX, "%s", path) >= PATH_MAX)
        return destination_fail(destination, ENAMETOOLONG, err);

    const char *name = path_base_name(destination->path);
    destination->name = *name ? name : ".";
    int code = folder_open_for(path, &destination->folder);
    if (code)
        return FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s: cannot open its folder", path);

    bool occupied;
    if (!destination_check(destination, &occupied, err))
        return false;
    if (faccessat(destination->folder, ".", W_OK, AT_EACCESS) < 0)
        return FAIL_ERRNO(err, ERROR_OUTPUT, errno, "%s: cannot write to its folder", path);
    return true;
}

void destination_deinit(struct destination *destination)
{
    if (destination->folder >= 0)
        close(destination->folder);
}

int sidecars_move_aside(const struct destination *destination, struct moved_sidecars *moved)
{
    int folder = destination->folder;
    for (size_t i = 0; i < SIDECAR_COUNT; i++) {
        struct hidden_name hidden;
        int code = hidden_name_choose(&hidden);
        if (code)
            return code;
        if (renameat(folder, sidecar_name(destination, i).text, folder, hidden.text) == 0)
            moved->names[i] = hidden;
        else if (errno != ENOENT && errno != ENAMETOOLONG)
            return errno;
    }
    return 0;
}

void sidecars_restore(const struct destination *destination, const struct moved_sidecars *moved)
{
    int folder = destination->folder;
    for (size_t i = 0; i < SIDECAR_COUNT; i++)
        if (*moved->names[i].text)
            renameat(folder, moved->names[i].text, folder, sidecar_name(destination, i).text);
}

void sidecars_remove(const struct destination *destination, const struct moved_sidecars *moved)
{
    for (size_t i = 0; i < SIDECAR_COUNT; i++)
        if (*moved->names[i].text)
            unlinkat(destination->folder, moved->names[i].text, 0);
}
