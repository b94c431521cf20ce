// One run: starts the program and perf, passes signals on, and waits for both.
#pragma once

#include "record/plan.h"

#include <signal.h>

// While they are held, no signal that can be caught ends this process, so it always cleans up.
struct held_signals {
    sigset_t before;
    int fd;
};

bool signals_hold(struct held_signals *signals, struct error *err);
// Those that came meanwhile are dropped.
void signals_release(struct held_signals *signals);

// All zeros before the run.
struct run_outcome {
    bool has_recording; // perf started, though it may have failed later
    bool interrupted;   // by a signal that asks us to end
    int status;         // the program's, as a shell gives it; 0 for a pid
};

// Records into the file `output`. The caller must have only one thread.
bool record_run(const struct plan *plan, const struct held_signals *signals, const char *output,
                struct run_outcome *outcome, struct error *err);
