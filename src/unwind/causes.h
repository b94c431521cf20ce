// Counts the stacks that were cut short, by cause, and words the remedies. All zeros is no stacks.
#pragma once

#include "machine/dso.h"

enum cause {
    CAUSE_SMALL_COPY,  // the stack is larger than the copy that was asked for
    CAUSE_FAILED_COPY, // the kernel copied less than that
    CAUSE_OTHER_STACK,
    CAUSE_RETURN_PROBE,
    CAUSE_INVALID_RULE,
    CAUSE_UNMAPPED,
    CAUSE_REGISTERS,
    CAUSE_ARCHITECTURE,
    CAUSE_COUNT,
};

// A DSO in which walks ended for want of CFI.
struct lacking_dso {
    const struct dso *dso;
    uint64_t count;
    enum runtime runtime; // of the first process
};

struct causes {
    uint64_t counts[CAUSE_COUNT];
    uint64_t copy_size, size_needed;    // the greatest of each, for CAUSE_SMALL_COPY
    VECTOR(struct lacking_dso) lacking; // in the order first met
    struct hash_table lacking_by_index; // a position in that list, from 1
};

// `needed` is the size of the whole stack, or 0 if that is not known.
void causes_add_small_copy(struct causes *causes, uint64_t copy_size, uint64_t needed);

// False when memory runs out. The DSO must last until the report.
bool causes_add_lacking(struct causes *causes, const struct dso *dso, enum runtime runtime);

void causes_report(const struct causes *causes, struct diagnostics *diagnostics);
void causes_deinit(struct causes *causes);
