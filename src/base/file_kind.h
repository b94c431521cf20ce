// What kind of file this is, by its first bytes. Functions that return an int give 0 or an errno
// value.
#pragma once

#include "base/compiler.h"

enum file_kind {
    FILE_OTHER,
    FILE_EMPTY,
    FILE_TEXT,
    FILE_RECORDING,
    FILE_ANCIENT_RECORDING, // of early perf
    FILE_DATABASE,          // any of SQLite's
    FILE_SIDECAR,           // SQLite's journal, WAL or WAL index
    FILE_ELF,
    FILE_GZIP,
    FILE_XZ,
    FILE_ZSTD,
    FILE_BZIP2,
    FILE_ZIP,
    FILE_TAR,

    // Only from file_identify_entry.
    FILE_MISSING,
    FILE_FOLDER,
    FILE_LINK,
    FILE_SPECIAL,
};

enum {
    FILE_KIND_SAMPLE_SIZE = 512, // of a file's start, which is enough to tell
};

enum file_kind file_kind_of(const void *start, size_t size);

// For a file to be read: follows links, and refuses what file_open_regular does.
int file_identify(const char *path, enum file_kind *kind);

// For a name to be taken: says what has it now, and does not follow a link. `folder` may be
// AT_FDCWD.
int file_identify_entry(int folder, const char *name, enum file_kind *kind);
