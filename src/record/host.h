// What this machine lets this user record. It is found by asking the kernel for each kind of event,
// on this very process, and changes nothing.
#pragma once

#include "base/error.h"

#include <sys/types.h>

struct host {
    int64_t paranoid; // kernel.perf_event_paranoid
    bool has_cycles, has_build_ids;
    bool samples_kernel, names_kernel;
    const char *tracefs; // where it is mounted; NULL if nowhere
    bool has_tracepoints, can_probe;
    uint64_t most_frequency;
    uint64_t most_buffer; // in bytes, for each CPU
};

// Fails, with the remedy, if nothing can be recorded of `pid`, which is 0 for a program to come.
bool host_survey(struct host *host, pid_t pid, struct error *err);

// What the user must do to have tracepoints, or probes.
const char *host_tracing_remedy(const struct host *host);
