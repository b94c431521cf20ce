// Recordings of code that is known to the byte: a program "app" that is assembled or compiled for
// any architecture, with samples where a test wants them.
#pragma once

#include "support/recording_builder.h"
#include "support/scratch.h"

enum {
    CODED_PID = 7,
    CODED_BASE = 0x10000000, // at which the file's first byte is mapped
};

// Maps the whole of a file, which must have a build id, into a new recording.
struct builder *coded_start(struct scratch *scratch, const char *path, const char *arch,
                            const struct event_spec *event);

// The address in that recording of a symbol of the file.
uint64_t coded_address(struct scratch *scratch, const char *path, const char *symbol);

// Saves and destroys the builder, and exports to out.db with --annotate and these options.
void coded_export(struct scratch *scratch, struct builder *b, const char *options);

// A function's rows in out.db, each as "OFFSET TEXT", joined by "; ".
const char *coded_listing(struct scratch *scratch, const char *function);
