// The 128-bit keys under which frames, stacks and a recording's sums are stored.
#pragma once

#include "base/containers/hash.h"
#include "base/containers/tuple_table.h"

// Its bytes are the same on any host. A tuple table of width KEY_WORDS numbers keys, and its
// `words` are then a column of them in RowBinary.
enum {
    KEY_WORDS = 2,
};
struct content_key {
    uint64_t words[KEY_WORDS];
};

static inline struct content_key key_of_bytes(const void *bytes, size_t size)
{
    XXH128_canonical_t canonical;
    struct content_key key;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    memcpy(&key, &canonical, sizeof key);
    return key;
}

static inline struct content_key key_of_pair(struct content_key first, struct content_key second)
{
    struct content_key pair[] = {first, second};
    return key_of_bytes(pair, sizeof pair);
}

static inline bool key_is_zero(struct content_key key)
{
    return !(key.words[0] | key.words[1]);
}
