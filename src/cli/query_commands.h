// cpquery's commands and options, which of them go together, and their help.
#pragma once

#include "cli/options.h"
#include "query/reports/report.h"

enum option {
    OPTION_EVENT = 1,
    OPTION_FILTER, // and on, in the order of `enum filter_kind`
    OPTION_SAMPLES = OPTION_FILTER + FILTER_COUNT,
    OPTION_OFF_CPU,
    OPTION_WALL,
    OPTION_WAKERS,
    OPTION_BY,
    OPTION_NO_KERNEL,
    OPTION_INVERTED,
    OPTION_STEP,
    OPTION_BEFORE_TIME,
    OPTION_AFTER_TIME,
    OPTION_ABSOLUTE,
    OPTION_IGNORE_DSO,
    OPTION_FAIL_ABOVE,
    OPTION_FORMAT,
    OPTION_SQL,
    OPTION_WIDTH,
    OPTION_LIMIT,
    OPTION_SORT,
    OPTION_MIN_PERCENT,
    OPTION_MAX_DEPTH,
    OPTION_SOURCE_DIR,
    OPTION_OUTPUT,
    OPTION_COUNT,
};

extern const struct command_spec cpquery_command;

// NULL if there is none.
const struct report *report_named(const char *name);

// Whether an option is for a report that `takes` those groups.
bool option_applies(int option, unsigned takes);
