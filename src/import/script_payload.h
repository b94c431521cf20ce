// A tracepoint's payload, as its format prints it, to the fields of the last sample.
#pragma once

#include "import/importer.h"

bool script_add_payload(struct importer *importer, struct cursor payload);
