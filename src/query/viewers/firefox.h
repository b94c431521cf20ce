// The Firefox Profiler's "processed" format, as gzipped JSON.
#pragma once

#include "query/group/tracks.h"

// The tracepoints' fields are read from the selection's database as they are written.
bool firefox_render(const struct tracks *tracks, const struct selection *selection,
                    struct text *file, struct error *err);
