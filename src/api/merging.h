// Takes a job's inputs into a merger, one at a time. A recording goes by way of a database that
// never has a name.
#pragma once

#include "api/job.h"

// Whether there are several inputs, or the one is a database.
bool job_is_a_merge(const struct cpexport *job);

// The merged database, yet to be committed. Fills the job's outcome, or its error.
struct database *job_merge(struct cpexport *job);
