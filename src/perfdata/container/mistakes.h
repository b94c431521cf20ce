// Says what a file that is no recording seems to be, and what to do instead.
#pragma once

#include "base/compiler.h"

enum {
    MISTAKE_SAMPLE_SIZE = 512, // of the file's start, which is enough to tell
};

// Words that follow the file's name and a colon.
const char *describe_mistake(const unsigned char *start, size_t size);
