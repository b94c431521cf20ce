// Turns SIGINT, SIGTERM and SIGHUP into a cancellation, so that an export cleans up and says why it
// ended. A thread waits for them, so no handler and no global is needed. It also starts and stops
// the watch of crashes.h.
#pragma once

#include "cpexport.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

struct signal_watch {
    struct cpexport *job;
    const char *database;
    // The first Ctrl-C also ends the perf that feeds a pipe, and the export should then finish.
    bool spare_first_interrupt;
    bool quiet;

    sigset_t signals;
    pthread_t thread;
    atomic_bool stopping;
    int received; // to be read after signal_watch_stop
};

// Set the first four fields before. Returns 0 or an errno value.
int signal_watch_start(struct signal_watch *watch);
void signal_watch_stop(struct signal_watch *watch);
