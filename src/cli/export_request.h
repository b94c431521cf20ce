// An export as a command makes it: the options that cpexport and cprecord share, and the run, with
// its progress, signals and summary.
#pragma once

#include "cli/options.h"
#include "cpexport.h"

enum {
    FIRST_OWN_OPTION = 100, // the ids of the shared ones are below it
};

extern const struct option_list export_options;

struct export_request {
    const struct command_spec *command;
    struct cpexport_options options;
    struct cpexport *job;
    const char **debug_dirs; // these four have room for every argument
    struct cpexport_perf_map *perf_maps;
    struct cpexport_label *labels;
    struct cpexport_span *spans;
    bool quiet, verbose;
};

// Call it before any file is opened. Needs a deinit even after a failure, which it has reported.
bool export_request_init(struct export_request *request, const struct command_spec *command,
                         int argc);
void export_request_deinit(struct export_request *request);

// Takes one of `export_options`.
void export_request_apply(struct export_request *request, int id, const char *value);

// Returns the exit status.
int export_request_run(const struct export_request *request);
