// A `perf record` that is attached to one process. It has a process group of its own and no
// terminal, so only we stop it, and it ends if we are killed.
#pragma once

#include "record/plan.h"

struct perf_process {
    pid_t pid;    // 0 once it has ended
    int status;   // then, as from waitpid
    int control;  // it becomes readable when perf records, or has failed
    int messages; // a file with all that it has printed
};

// Needs a close even after a failure. The caller must have only one thread.
bool perf_start(struct perf_process *perf, const struct plan *plan, pid_t target,
                const char *output, struct error *err);
// Once `control` is readable: whether it records.
bool perf_is_recording(const struct perf_process *perf);

// Has it complete its file, and waits for that. Fails, in perf's own words, if it did not end well.
bool perf_finish(struct perf_process *perf, struct error *err);
void perf_close(struct perf_process *perf);
