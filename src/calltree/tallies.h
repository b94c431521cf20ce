// Samples and periods, summed for each event and subject: a call path, or a symbol.
#pragma once

#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "base/error.h"

struct tally {
    uint32_t event_id, subject;
    uint64_t samples, period;
};

// All zeros is an empty set.
struct tallies {
    VECTOR(struct tally) list;
    struct hash_table positions;
};

// These give the tally's position plus one, which stays the same; 0 on failure. One that is added
// cannot be found; one that is sought is added if need be.
uint32_t tallies_add(struct tallies *tallies, uint32_t event_id, uint32_t subject,
                     struct error *err);
uint32_t tallies_find(struct tallies *tallies, uint32_t event_id, uint32_t subject,
                      struct error *err);

// Counts a sample under such a number, and returns the subject.
static inline uint32_t tallies_count(struct tallies *tallies, uint32_t number, uint64_t period)
{
    struct tally *tally = &tallies->list.items[number - 1];
    tally->samples++;
    tally->period += period;
    return tally->subject;
}

void tallies_deinit(struct tallies *tallies);
