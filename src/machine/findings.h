// What can be said of the machines only after the last record.
#pragma once

#include "machine/machines.h"

// Reports the files that the user named in vain, uncertain names, and what each kernel lacked.
bool machines_report_findings(struct machines *machines, struct error *err);
