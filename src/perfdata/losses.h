// What the result lacks, counted from the records that are not delivered: lost and throttled
// samples, hardware traces and records of unknown types. It starts as all zeros.
#pragma once

#include "perfdata/description.h"

struct losses {
    // A full buffer is reported twice: by the kernel once there is room again, and by newer perf
    // as it exits. The first misses a loss at the very end, the second is absent after a kill.
    uint64_t lost_by_kernel, lost_by_perf;
    uint64_t dropped; // by the sampling hardware
    uint64_t samples_kept;
    uint64_t throttles;
    uint64_t aux_bytes;
    unsigned unknown_type_count;
    uint32_t unknown_types[32]; // each has its own diagnostic; any more share one
};

void losses_count_record(struct losses *losses, struct description *description,
                         const struct raw_record *record);

// Writes the diagnostics, and returns the number of samples lost.
uint64_t losses_report(const struct losses *losses, struct diagnostics *diagnostics);

void note_damaged_record(struct diagnostics *diagnostics, uint32_t type);
