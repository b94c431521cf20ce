#include "perfdata/container/container.h"

#include "base/file.h"
#include "perfdata/container/mistakes.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

enum {
    MAX_DATA_FILES = 8192, // perf writes at most one for each CPU
};

// Takes over the input, also when it fails.
static bool add_input(struct container *container, struct input input, struct error *err)
{
    if (vector_push(&container->inputs, input))
        return true;
    input_close(&input);
    return fail_no_memory(err);
}

// One more than the highest N of the files named data.N.
static bool count_data_files(const char *folder, unsigned long *count, struct error *err)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", folder);
    *count = 0;
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, "data.", 5) != 0 || !isdigit((unsigned char)entry->d_name[5]))
            continue;
        char *end;
        unsigned long number = strtoul(entry->d_name + 5, &end, 10);
        if (!*end)
            *count = max_u64(*count, min_u64(number, MAX_DATA_FILES) + 1);
    }
    closedir(listing);
    return *count <= MAX_DATA_FILES ||
           FAIL(err, ERROR_INPUT, "%s: has more than the limit of %d data files", folder,
                MAX_DATA_FILES);
}

static bool open_data_files(struct container *container, struct description *description,
                            struct error *err)
{
    const char *folder = description->recording.name;
    unsigned long count;
    if (!count_data_files(folder, &count, err))
        return false;
    for (unsigned long number = 0; number < count; number++) {
        const char *path = arena_format(&description->memory, "%s/data.%lu", folder, number);
        if (!path)
            return fail_no_memory(err);
        struct input input;
        int code = input_open_member(&input, path, &(struct stat){0});
        if (code == ENOENT)
            description_note_incomplete(description, path, "is missing");
        else if (code)
            return FAIL(err, ERROR_INPUT, "%s: %s", path, file_failure(code));
        else if (!add_input(container, input, err))
            return false;
    }
    return true;
}

// Leaves `status` as that of the file with the header.
static bool open_directory(struct container *container, struct description *description,
                           struct stat *status, struct error *err)
{
    const char *folder = description->recording.name;
    const char *path = arena_format(&description->memory, "%s/data", folder);
    const char *kcore_dir = arena_format(&description->memory, "%s/kcore_dir", folder);
    if (!path || !kcore_dir)
        return fail_no_memory(err);
    if (stat(kcore_dir, status) == 0 && S_ISDIR(status->st_mode))
        description->recording.kcore_dir = kcore_dir;

    struct input input;
    int code = input_open_member(&input, path, status);
    if (code == ENOENT || code == EISDIR)
        return FAIL(err, ERROR_INPUT,
                    "%s: is a folder but no recording: it lacks the file `data` that perf record "
                    "--threads and --kcore write. Name the recording itself",
                    folder);
    if (code)
        return FAIL(err, ERROR_INPUT, "%s: %s", path, file_failure(code));
    return add_input(container, input, err) && open_data_files(container, description, err);
}

static void date_recording(struct recording *recording, int fd)
{
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_TYPE | STATX_MTIME | STATX_BTIME, &status) < 0 ||
        !S_ISREG(status.stx_mode))
        return;
    recording->modified = (struct timespec){status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec};
    if (status.stx_mask & STATX_BTIME)
        recording->created = (struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
}

static bool open_inputs(struct container *container, const char *path,
                        struct description *description, struct error *err)
{
    struct recording *recording = &description->recording;
    struct input input;
    struct stat status;
    if (!(path = arena_copy_string(&description->memory, path)))
        return fail_no_memory(err);
    if (!input_open(&input, path, &status, err)) {
        input_close(&input);
        return false;
    }
    recording->name = input.name;
    container->is_directory = S_ISDIR(status.st_mode);
    if (container->is_directory)
        input_close(&input);
    if (container->is_directory ? !open_directory(container, description, &status, err)
                                : !add_input(container, input, err))
        return false;
    bool is_named_file = S_ISREG(status.st_mode) && strcmp(path, "-") != 0;
    recording->mode = is_named_file ? status.st_mode & ACCESSPERMS : S_IRUSR | S_IWUSR;
    recording->group = status.st_gid;
    date_recording(recording, container->inputs.items[0].fd);
    return true;
}

// Extends the `*size` bytes read from the start of the input to `wanted`, if it has that many.
static bool read_start(const struct input *input, unsigned char *start, size_t *size, size_t wanted,
                       const struct interruption *interruption, struct error *err)
{
    size_t had = *size, more = min_u64(wanted, input->size) - had;
    if (input->is_pipe ? !input_wait_for(input, start + had, wanted - had, &more, interruption, err)
                       : !input_read_at(input, start + had, more, had, err))
        return false;
    *size += more;
    return true;
}

static bool refuse(struct container *container, const char *path, const struct recording *recording,
                   const unsigned char *start, size_t size, struct error *err)
{
    struct input *input = &container->inputs.items[0];
    struct other_file *other = container->other;
    if (other && !container->is_directory) {
        *other = (struct other_file){.input = *input,
                                     .start_size = size,
                                     .mode = recording->mode,
                                     .group = recording->group,
                                     .modified = recording->modified.tv_sec};
        memcpy(other->start, start, size);
        if (strcmp(path, "-") != 0)
            other->input.name = path;
        input->fd = -1;
    }
    return FAIL(err, ERROR_INPUT, "%s: %s", input->name, describe_mistake(start, size));
}

static bool read_magic(struct container *container, const char *path,
                       const struct recording *recording, const struct interruption *interruption,
                       struct error *err)
{
    struct input *input = &container->inputs.items[0];
    unsigned char start[FILE_KIND_SAMPLE_SIZE];
    size_t size = 0;
    if (!read_start(input, start, &size, PIPE_HEADER_SIZE, interruption, err))
        return false;

    struct cursor c = cursor_over(start, size, false);
    uint64_t magic = cursor_u64(&c);
    c.swap = container->swap = magic == __builtin_bswap64(RECORDING_MAGIC);
    container->is_pipe_form = cursor_u64(&c) == PIPE_HEADER_SIZE;
    if (c.overrun || (magic != RECORDING_MAGIC && !c.swap))
        return read_start(input, start, &size, sizeof start, interruption, err) &&
               refuse(container, path, recording, start, size, err);

    // The file form describes itself after its records, and they cannot be exported without that.
    if (input->is_pipe && !container->is_pipe_form)
        return input_spool(input, start, size, interruption, err);
    return true;
}

bool container_open(struct container *container, const char *path, struct description *description,
                    const struct interruption *interruption, struct error *err)
{
    if (!open_inputs(container, path, description, err) ||
        !read_magic(container, path, &description->recording, interruption, err))
        return false;
    description->recording.big_endian = container->swap != HOST_IS_BIG_ENDIAN;
    return true;
}

void container_close(struct container *container)
{
    vector_each (input, &container->inputs)
        input_close(input);
    vector_free(&container->inputs);
}
