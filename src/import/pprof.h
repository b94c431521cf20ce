// pprof's profile.proto.
#pragma once

#include "import/importer.h"

// Whether the first bytes of a file are those of a profile.
bool pprof_starts(struct cursor start);
bool pprof_read(struct importer *importer);
