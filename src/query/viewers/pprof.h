// A profile in the format of pprof: profile.proto, compressed with gzip.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "query/group/profile.h"

// Appends the file's bytes to `file`. Fails only when memory runs out.
bool pprof_render(const struct profile *profile, struct text *file, struct error *err);
