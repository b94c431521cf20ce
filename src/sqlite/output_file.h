// A file that has no name until it is complete, so that nothing is left of it when the process
// fails or is killed. Where the file system lacks O_TMPFILE, or /proc is not mounted, it has a
// hidden name meanwhile, which only a fatal signal leaves behind.
#pragma once

#include "sqlite/database.h"
#include "sqlite/destination.h"

struct output_file {
    struct destination destination;
    const atomic_bool *cancelled; // may be NULL
    int fd;
    struct hidden_name hidden;
};

// Call output_file_deinit whatever the result.
bool output_file_init(struct output_file *file, const struct database_options *options,
                      struct error *err);
void output_file_deinit(struct output_file *file);

static inline bool output_file_is_cancelled(const struct output_file *file)
{
    return file->cancelled && atomic_load(file->cancelled);
}

// Fails once the export is cancelled.
bool output_file_may_continue(const struct output_file *file, struct error *err);

// Threads may write different parts at once.
bool output_file_write(const struct output_file *file, const void *bytes, size_t size,
                       uint64_t offset, struct error *err);

// Opens a private file with no name in the output's folder, the one place that is known to be
// writable and meant for large files. Returns 0 or an errno value.
int output_file_open_scratch(const struct output_file *file, int *fd);

// Gives the file its name. It is synced only if it replaces a database: a crash can then lose
// neither, and otherwise there is nothing to lose but what the recording can give again.
bool output_file_publish(struct output_file *file, struct error *err);
