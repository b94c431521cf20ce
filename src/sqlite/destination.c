#include "sqlite/destination.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum occupant {
    OCCUPANT_NONE,
    OCCUPANT_DATABASE,
    OCCUPANT_SIDECAR, // or an empty file, which a sidecar often is
    OCCUPANT_RECORDING,
    OCCUPANT_OTHER_FILE,
    OCCUPANT_FOLDER,
    OCCUPANT_LINK,
    OCCUPANT_SPECIAL,
};

static const char *const occupant_descriptions[] = {
    [OCCUPANT_DATABASE] = "is a database",
    [OCCUPANT_SIDECAR] = "exists and is not an SQLite database",
    [OCCUPANT_RECORDING] = "is a perf recording (are the arguments swapped?)",
    [OCCUPANT_OTHER_FILE] = "exists and is not an SQLite database",
    [OCCUPANT_FOLDER] = "is a directory",
    [OCCUPANT_LINK] = "is a symbolic link",
    [OCCUPANT_SPECIAL] = "is not a regular file",
};

static const struct {
    char bytes[16];
    size_t length;
    enum occupant occupant;
} signatures[] = {
    {"SQLite format 3", 16, OCCUPANT_DATABASE},
    {"PERFILE2", 8, OCCUPANT_RECORDING},
    {"2ELIFREP", 8, OCCUPANT_RECORDING},
    {"\xd9\xd5\x05\xf9", 4, OCCUPANT_SIDECAR}, // a journal
    {"\x37\x7f\x06", 3, OCCUPANT_SIDECAR},     // a WAL
    {"\x18\xe2\x2d\x00", 4, OCCUPANT_SIDECAR}, // a WAL's index, in either byte order
    {"\x00\x2d\xe2\x18", 4, OCCUPANT_SIDECAR},
    {"", 8, OCCUPANT_SIDECAR}, // any of them with no header at present
};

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

static int identify_contents(int folder, const char *name, enum occupant *occupant)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    char start[sizeof signatures[0].bytes] = {0};
    int code = read(fd, start, sizeof start) < 0 ? errno : 0;
    close(fd);
    *occupant = OCCUPANT_OTHER_FILE;
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(start, signatures[i].bytes, signatures[i].length) == 0)
            *occupant = signatures[i].occupant;
    return code;
}

// Returns 0 or an errno value.
static int identify(int folder, const char *name, enum occupant *occupant)
{
    *occupant = OCCUPANT_NONE;
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? 0 : errno;
    if (S_ISREG(status.st_mode))
        return identify_contents(folder, name, occupant);
    *occupant = S_ISDIR(status.st_mode)   ? OCCUPANT_FOLDER
                : S_ISLNK(status.st_mode) ? OCCUPANT_LINK
                                          : OCCUPANT_SPECIAL;
    return 0;
}

// A damaged sidecar cannot be told from a file that has such a name by chance: that takes --force.
static bool check_sidecar(const struct destination *destination, size_t which, struct error *err)
{
    const char *path = destination->path, *suffix = sidecar_suffixes[which];
    enum occupant occupant;
    int code = identify(destination->folder, sidecar_name(destination, which).text, &occupant);
    if (code && code != ENAMETOOLONG)
        return FAIL_ERRNO(err, ERROR_OUTPUT, code, "%s%s", path, suffix);
    if (occupant == OCCUPANT_NONE || occupant == OCCUPANT_SIDECAR ||
        (occupant == OCCUPANT_OTHER_FILE && destination->replace))
        return true;
    return FAIL(err, ERROR_OUTPUT,
                "%s%s: SQLite would take this for a part of the new database; move it away%s", path,
                suffix, occupant == OCCUPANT_OTHER_FILE ? ", or use --force to remove it" : "");
}

bool destination_check(const struct destination *destination, bool *occupied, struct error *err)
{
    enum occupant occupant;
    int code = identify(destination->folder, destination->name, &occupant);
    if (code)
        return destination_fail(destination, code, err);
    *occupied = occupant != OCCUPANT_NONE;
    if (*occupied && occupant != OCCUPANT_DATABASE)
        return FAIL(err, ERROR_OUTPUT,
                    "%s: %s; --force replaces only a database, so choose another name",
                    destination->path, occupant_descriptions[occupant]);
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
    char folder[PATH_MAX] = ".";
    if (name != destination->path)
        snprintf(folder, sizeof folder, "%.*s", (int)(name - destination->path), path);
    destination->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (destination->folder < 0)
        return FAIL_ERRNO(err, ERROR_OUTPUT, errno, "%s: cannot open its folder", path);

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

int hidden_name_choose(struct hidden_name *name)
{
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) < 0)
        return errno;
    snprintf(name->text, sizeof name->text, ".cpexport-%016" PRIx64, random);
    return 0;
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
