// Walks one sample's stack from the leaf outwards.
#pragma once

#include "unwind/probed_returns.h"
#include "unwind/rule_finder.h"

struct walk {
    VECTOR(uint64_t) addresses;        // as `struct unwound_stack` has them
    enum step end;                     // never STEP_DONE
    uint64_t lacking;                  // for STEP_NO_RULE: the address that has no CFI
    size_t first_return;               // from this address on, none was interrupted
    const struct probed_calls *probed; // the thread's, or NULL; set it before the walk
};

// Replaces the contents of `walk`. An error is left in the finder.
void walk_from(struct walk *walk, struct cpu_frame *frame, struct rule_finder *finder);
