// Samples and periods, summed for each series and subject. A series is whatever must be summed
// apart, such as an event; a subject is a call path, or a symbol.
#pragma once

#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "base/error.h"

struct cost {
    uint64_t samples, period;
};

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->samples += cost.samples;
    sum->period += cost.period;
}

struct tally {
    uint32_t series, subject;
    struct cost cost;
};

// All zeros is an empty set.
struct tallies {
    VECTOR(struct tally) list;
    struct hash_table positions;
};

// These give the tally's position plus one, which stays the same; 0 on failure. One that is added
// cannot be found; one that is sought is added if need be.
uint32_t tallies_add(struct tallies *tallies, uint32_t series, uint32_t subject, struct error *err);
uint32_t tallies_find(struct tallies *tallies, uint32_t series, uint32_t subject,
                      struct error *err);

// Adds a cost under such a number, and returns the subject.
static inline uint32_t tallies_count(struct tallies *tallies, uint32_t number, struct cost cost)
{
    struct tally *tally = &tallies->list.items[number - 1];
    cost_add(&tally->cost, cost);
    return tally->subject;
}

void tallies_deinit(struct tallies *tallies);
