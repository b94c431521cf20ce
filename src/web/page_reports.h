// The command that makes a page. With a second selection, its `render` draws a comparison.
#pragma once

#include "query/reports/report.h"

extern const struct report flamegraph_report;
