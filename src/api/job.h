// The state behind the public `struct cpexport`, and the export of one recording.
#pragma once

#include "api/inputs.h"
#include "export/exporter.h"
#include "sqlite/database.h"

struct cpexport {
    atomic_bool cancelled;
    bool has_run;
    struct inputs inputs;
    struct workers *workers;         // while it runs
    struct cpexport_progress merged; // of the inputs before the one at hand, and the size of all
    struct error error;
    struct export_outcome outcome;
    struct cpexport_summary summary;
    VECTOR(struct cpexport_diagnostic) diagnostics;
};

// A database that will take the output's name if it is committed. A failure is left in the job.
struct database *job_create_database(struct cpexport *job, mode_t mode, gid_t group, bool appends);

// Such a database, with all of a recording's rows, or those of a profile in another format.
struct database *job_export(struct cpexport *job, const char *path, struct export_outcome *outcome,
                            bool *complete);

// Tells how far the input at hand has come. False once the job is cancelled.
bool job_report_progress(struct cpexport *job, struct cpexport_progress progress,
                         struct error *err);
