// The samples of `perf record --off-cpu`, which a BPF program takes. Each has the time that a
// thread waited as its period, and the user stack at which it did. perf writes the sums of all
// short waits as it exits, with made-up times.
#pragma once

#include "perfdata/record.h"

#define OFF_CPU_EVENT_NAME "offcpu-time"

enum {
    OFF_CPU_MOST_FRAMES = 32, // of a stack
};

// Completes a parsed sample of that event. False if it is damaged.
bool off_cpu_unpack(struct record *record, struct sample_extras *extras);
