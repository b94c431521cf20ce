// The files that perf records into. They are private, since they hold copies of the stack, and none
// replaces another file.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vector.h"
#include "base/error.h"

// All zeros is an empty list.
struct recording_files {
    VECTOR(const char *) paths;
    struct arena strings;
};

// Makes an empty file for each run, so that a refusal comes before any of them. They are `kept`,
// with .1, .2 and so on for several, or if that is NULL, have made-up names beside `database`. With
// `replace`, an earlier recording may be lost.
bool recording_files_create(struct recording_files *files, size_t runs, const char *kept,
                            const char *database, bool replace, struct error *err);
// Removes all but the first `count`.
void recording_files_cut(struct recording_files *files, size_t count);
// The files stay.
void recording_files_deinit(struct recording_files *files);
