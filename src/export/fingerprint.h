// Tells one recording from another by content, whatever its file's name, container and export
// options. docs/merging.md states what goes in; databases of different releases must agree on it.
//
// The first half takes only what a database of format 1 has in its rows, so that it can be made
// for one of those too. The second takes the rest. Both are sums, so order does not matter.
#pragma once

#include "base/error.h"
#include "perfdata/record.h"

enum {
    FINGERPRINT_HALF = 16, // hex digits
    FINGERPRINT_SIZE = 2 * FINGERPRINT_HALF + 1,
};

// All zeros before the first record.
struct fingerprint {
    uint64_t of_rows, of_rest;
};

static inline uint64_t fingerprint_mix(uint64_t hash, uint64_t word)
{
    hash = (hash + word) * 0xbf58476d1ce4e5b9U;
    return hash ^ hash >> 29;
}

static inline void fingerprint_add_sample(struct fingerprint *print, uint32_t event_position,
                                          int32_t tid, uint64_t time, uint64_t ip, uint64_t period)
{
    uint64_t hash = fingerprint_mix(time, (uint64_t)event_position << 32 | (uint32_t)tid);
    print->of_rows += fingerprint_mix(fingerprint_mix(fingerprint_mix(hash, ip), period), 1);
}

// Any record, for the second half.
void fingerprint_add_record(struct fingerprint *print, const struct record *record);

// Adds the facts of the header, and writes both halves in hex.
bool fingerprint_finish(struct fingerprint print, const struct recording *recording,
                        char text[FINGERPRINT_SIZE], struct error *err);
