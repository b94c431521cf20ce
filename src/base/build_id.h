// The hash that a linker stamps on a binary: the evidence that a file is the one that ran.
#pragma once

#include "base/compiler.h"

enum {
    BUILD_ID_MAX_SIZE = 20, // all that a recording holds of one
    BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_MAX_SIZE + 1,
};

struct build_id {
    uint8_t bytes[BUILD_ID_MAX_SIZE]; // zeros past `size`
    uint8_t size;                     // 0 when there is none
};

// Keeps the first 20 bytes of a longer id, as perf does. An id of zeros only is none.
struct build_id build_id_from(const void *bytes, size_t size);

// Ignores the sizes, since old recordings pad short ids with zeros. A missing id matches nothing.
bool build_id_matches(const struct build_id *a, const struct build_id *b);

// Lowercase hex, empty for none. Returns `text`.
char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
