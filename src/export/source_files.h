// The rows of `source_files`, with --lines or --annotate: each file that another table names.
#pragma once

#include "export/core.h"

bool write_source_files(struct export_core *core, struct error *err);
