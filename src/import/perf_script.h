// The text that `perf script` prints.
#pragma once

#include "import/importer.h"

bool perf_script_read(struct importer *importer);
