// Says what a file that is no recording seems to be, and what to do instead.
#pragma once

#include "base/file_kind.h"

// Words that follow the file's name and a colon, given up to FILE_KIND_SAMPLE_SIZE bytes of its
// start.
const char *describe_mistake(const unsigned char *start, size_t size);
