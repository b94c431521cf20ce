// A file that has no name until it is complete, so that nothing is left of it when the process
// fails or is killed. Where the file system lacks O_TMPFILE, or /proc is not mounted, it has a
// hidden name meanwhile, which only a fatal signal leaves behind.
//
// What may be replaced is for the caller to decide. Functions that return an int give 0 or an errno
// value.
#pragma once

#include "base/compiler.h"

#include <sys/types.h>

// A name for a file that is passing through a folder.
struct hidden_name {
    char text[32]; // empty for none
};
int hidden_name_choose(struct hidden_name *name);

// Opens the folder that holds `path`, for use with the functions below. -1 if it fails.
int folder_open_for(const char *path, int *folder);
int folder_sync(int folder);

struct pending_file {
    int folder; // borrowed
    int fd;     // for reading and writing; -1 if there is none
    struct hidden_name hidden;
};

// Others can open a file with a hidden name from the start, so that case has a mode of its own.
// Call pending_file_deinit whatever the result.
int pending_file_create(struct pending_file *file, int folder, mode_t mode, mode_t mode_if_named);

// Removes the file, unless it was published.
void pending_file_deinit(struct pending_file *file);

// Syncs the file, so that a crash in its publishing leaves either it or the file that it replaces.
int pending_file_prepare_to_replace(struct pending_file *file);

// Gives the file its name in one step. `replacing` needs the call above; without it, a name that is
// taken gives EEXIST.
int pending_file_publish(struct pending_file *file, const char *name, bool replacing);

// Opens a private file that will never have a name.
int folder_open_scratch(int folder, int *fd);
