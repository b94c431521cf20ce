// The file of the database that is being written: its permissions, and the steps by which it takes
// its name.
#pragma once

#include "sqlite/database.h"
#include "sqlite/destination.h"

struct output_file {
    struct destination destination;
    const atomic_bool *cancelled; // may be NULL
    struct pending_file pending;
    bool sync;
    int lock; // the database that is appended to, or -1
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

// Gives the file its name. Unless that was asked for, it is synced only if it replaces a database:
// a crash can then lose neither, and otherwise it loses only what the recording can give again.
bool output_file_publish(struct output_file *file, struct error *err);
