// The files that cpquery writes: each appears whole or not at all.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

// Whether `path` may be written, so that a refusal comes before the work. A regular file may be
// replaced, unless it is a database or a part of a recording.
bool query_file_check(const char *path, struct error *err);

// The file gets at most the permissions in `mode`.
bool query_file_write(const char *path, const struct text *contents, mode_t mode,
                      struct error *err);
