#include "perfdata/container/input.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PIPE_PATIENCE_MS = 50,
    PIPE_CAPACITY = 1 << 20, // the most that the kernel grants by default
    SPOOL_STEP = 64 * 1024,
};

bool interruption_check(const struct interruption *interruption, struct error *err)
{
    if (interruption->closing || (interruption->cancelled && *interruption->cancelled))
        return FAIL(err, ERROR_CANCELLED, "cancelled");
    return true;
}

static bool fail_to_open(const char *name, struct error *err)
{
    if (errno == EACCES)
        return FAIL(err, ERROR_INPUT,
                    "%s: Permission denied. perf lets only the user who recorded read a "
                    "recording: export as that user, or chown the file",
                    name);
    return FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", name);
}

bool input_open(struct input *input, const char *path, struct stat *status, struct error *err)
{
    bool is_stdin = strcmp(path, "-") == 0;
    // A FIFO with no writer yet would block the open, where nothing can cancel the wait.
    *input = (struct input){
        .name = is_stdin ? "standard input" : path,
        .fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY),
    };
    if (input->fd < 0 || fstat(input->fd, status) < 0)
        return fail_to_open(input->name, err);
    if (isatty(input->fd))
        return FAIL(err, ERROR_INPUT,
                    "%s: is a terminal. Name a recording, or pipe one in from `perf record -o -`",
                    input->name);

    input->is_pipe = !S_ISREG(status->st_mode);
    if (input->is_pipe) {
        // With more slack perf is held up less, and so loses fewer samples. Refusal is harmless.
        fcntl(input->fd, F_SETPIPE_SZ, PIPE_CAPACITY);
    } else {
        input->origin = min_u64(lseek(input->fd, 0, SEEK_CUR), status->st_size);
        input->size = status->st_size - input->origin;
    }
    return true;
}

int input_open_member(struct input *input, const char *path, struct stat *status)
{
    *input = (struct input){.name = path};
    int code = file_open_regular(path, &input->fd, status);
    input->size = code ? 0 : status->st_size;
    return code;
}

void input_close(struct input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
}

bool input_read_at(const struct input *input, void *bytes, size_t size, uint64_t offset,
                   struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(input->fd, (char *)bytes + done, size - done,
                            (off_t)(input->origin + offset + done));
        if (got == 0)
            return FAIL(err, ERROR_INPUT,
                        "%s: the file shrank while it was being read. Export it again once "
                        "nothing is writing to it",
                        input->name);
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", input->name);
        done += got < 0 ? 0 : (size_t)got;
    }
    return true;
}

bool input_read_pipe(const struct input *input, void *bytes, size_t room, struct pipe_read *result,
                     struct error *err)
{
    *result = (struct pipe_read){0};
    int ready = poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, PIPE_PATIENCE_MS);
    if (ready == 0)
        return true;
    ssize_t got = ready < 0 ? -1 : read(input->fd, bytes, room);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", input->name);
    *result = (struct pipe_read){.size = (size_t)got, .ended = got == 0};
    return true;
}

bool input_wait_for(const struct input *input, void *bytes, size_t room, size_t *size,
                    const struct interruption *interruption, struct error *err)
{
    struct pipe_read got = {0};
    for (*size = 0; *size < room && !got.ended; *size += got.size)
        if (!interruption_check(interruption, err) ||
            !input_read_pipe(input, (char *)bytes + *size, room - *size, &got, err))
            return false;
    return true;
}

static const char *temporary_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

static bool fail_to_spool(const struct input *input, int code, struct error *err)
{
    return FAIL_ERRNO(err, ERROR_INPUT, code,
                      "%s: a recording that was not made with `-o -` must be copied before it is "
                      "read, and the copy in %s (set TMPDIR to change that) failed",
                      input->name, temporary_folder());
}

static bool spool_append(struct input *copy, const void *bytes, size_t size, struct error *err)
{
    int code = file_write_at(copy->fd, bytes, size, copy->size);
    copy->size += size;
    return !code || fail_to_spool(copy, code, err);
}

bool input_spool(struct input *input, const void *start, size_t start_size,
                 const struct interruption *interruption, struct error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cpexport-XXXXXX", temporary_folder());
    struct input copy = {.name = input->name, .fd = mkostemp(path, O_CLOEXEC)};
    if (copy.fd < 0)
        return fail_to_spool(input, errno, err);
    unlink(path);

    char bytes[SPOOL_STEP];
    bool ok = spool_append(&copy, start, start_size, err);
    for (size_t size = sizeof bytes; ok && size == sizeof bytes;)
        ok = input_wait_for(input, bytes, sizeof bytes, &size, interruption, err) &&
             spool_append(&copy, bytes, size, err);
    input_close(input);
    *input = copy;
    return ok;
}
