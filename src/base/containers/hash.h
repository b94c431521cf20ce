// Hash functions, inlined from xxHash so that nothing is linked for them.
#pragma once

#include "base/compiler.h"

#include <string.h>

// The static analyser would report xxHash's internals at each call site.
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

static inline uint64_t hash_string(const char *string, uint64_t seed)
{
    return hash_bytes(string, strlen(string), seed);
}
