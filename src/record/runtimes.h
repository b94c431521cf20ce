// The settings that make Node.js, Python, Java and .NET name their generated code. All are given to
// every program, since it may be a script or a build tool that starts one of them.
#pragma once

#include "base/containers/arena.h"

#include <time.h>

enum {
    MOST_RUNTIME_SETTINGS = 8,
};

// Fills `settings` with NAME=VALUE strings, up to a NULL. What the environment has already is kept,
// and takes precedence. False when memory runs out.
bool runtime_settings(bool unwinds, struct arena *strings,
                      char *settings[static MOST_RUNTIME_SETTINGS]);

// Node.js writes a log beside its map, into the working directory. Removes those that were written
// since `start`, and hold nothing that a user could have asked for.
void runtimes_remove_litter(struct timespec start);
