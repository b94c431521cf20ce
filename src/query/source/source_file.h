// One source file, read for a report and judged against what the export knew of it.
#pragma once

#include "base/containers/vector.h"
#include "base/text.h"

// A row of `source_files`. What is unknown is empty or 0.
struct source_evidence {
    const char *md5;
    int64_t size, modified, built_by;
};

// From the worst to the best.
enum source_state {
    SOURCE_ABSENT,
    SOURCE_CHANGED,
    SOURCE_NEWER, // than the build, and nothing else is known
    SOURCE_FITS,
};

// All zeros is an absent one.
struct source_file {
    enum source_state state;
    int failure; // why the last candidate could not be read, or 0
    struct text path, text;
    VECTOR(char *) lines; // in `text`
};

// Seeks `path` under `folder`, which may be NULL, with ever fewer of its own folders, and then
// where it was. Takes the first of those that fit best. False when memory runs out.
bool source_file_find(struct source_file *file, const char *path, const char *folder,
                      const struct source_evidence *evidence);
void source_file_deinit(struct source_file *file);

// Without the blanks around it; empty if there is no such line. They count from 1.
const char *source_file_line(const struct source_file *file, uint64_t number);
