// One source of bytes: a regular file, read at any offset, or a pipe, read as it fills.
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <sys/stat.h>

// The reasons to give up a long read or a wait.
struct interruption {
    const atomic_bool *cancelled; // the user's; may be NULL
    atomic_bool closing;          // the reader is being destroyed
};

// False, with ERROR_CANCELLED, when it is time to give up.
bool interruption_check(const struct interruption *interruption, struct error *err);

struct input {
    const char *name; // for messages; borrowed
    int fd;
    bool is_pipe;    // or anything else that cannot seek
    uint64_t origin; // the file offset of the recording's byte 0, where stdin was not at the start
    uint64_t size;   // from the origin; 0 for a pipe
};

// Opens what the user named, which may also be a directory, or "-" for standard input.
bool input_open(struct input *input, const char *path, struct stat *status, struct error *err);
// Opens a file of a directory recording. Returns 0 or an errno value.
int input_open_member(struct input *input, const char *path, struct stat *status);
void input_close(struct input *input);

static inline bool input_holds(const struct input *input, uint64_t offset, uint64_t size)
{
    return offset <= input->size && size <= input->size - offset;
}

// Reads bytes that the file held when it was opened, so it is an error if they are gone.
bool input_read_at(const struct input *input, void *bytes, size_t size, uint64_t offset,
                   struct error *err);

struct pipe_read {
    size_t size; // 0 if nothing came within a moment, or ever will
    bool ended;
};
bool input_read_pipe(const struct input *input, void *bytes, size_t room, struct pipe_read *result,
                     struct error *err);

// Reads `room` bytes of a pipe, or as many as come before its end.
bool input_wait_for(const struct input *input, void *bytes, size_t room, size_t *size,
                    const struct interruption *interruption, struct error *err);

// Turns a pipe into a file with no name, which holds `start` and all that follows it.
bool input_spool(struct input *input, const void *start, size_t start_size,
                 const struct interruption *interruption, struct error *err);
