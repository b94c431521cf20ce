// Folded stacks: `outer;inner COUNT`, a line each.
#pragma once

#include "import/importer.h"

// Whether a trimmed line ends in what looks like a number.
bool folded_split(struct cursor line, struct cursor *stack, struct cursor *count);
bool folded_read(struct importer *importer);
