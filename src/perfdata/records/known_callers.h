// Hashes and numbers the callers of samples; see `struct sample`. This is done by the reader, while
// the words are still in its CPU's cache, and off the thread that sets the pace.
//
// The callers seen lately are kept, in a fixed amount of memory. When that is full all are
// forgotten, and no number is given twice. All zeros knows none.
#pragma once

#include "base/containers/hash_table.h"
#include "perfdata/record.h"

enum {
    KNOWN_CALLERS_CODES = 1 << 22,
    MOST_KNOWN_CALLERS = 1 << 17,
};

struct known_callers {
    uint32_t *codes; // of one chain after another
    size_t code_count;
    // 1 + where a chain's codes start, and in the high half a bit for each leaf seen, by its hash.
    struct hash_table by_hash;
    uint64_t forgotten_codes;
};

void hash_callers(struct record *record);

// For the samples among the records, which must have their hashes. False when memory runs out.
bool known_callers_number(struct known_callers *known, struct record *records, size_t count);

void known_callers_deinit(struct known_callers *known);
