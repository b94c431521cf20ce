// The commands that make a page.
#pragma once

#include "query/reports/report.h"

extern const struct report flamegraph_report, diff_report;
