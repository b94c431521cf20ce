// cpquery's commands and options, which of them go together, and their help.
#pragma once

#include "cli/options.h"
#include "query/reports/report.h"

enum option {
    OPTION_EVENT = 1,
    OPTION_FILTER, // and on, in the order of `enum filter_kind`
    OPTION_SAMPLES = OPTION_FILTER + FILTER_COUNT,
    OPTION_WEIGHT,
    OPTION_OFF_CPU,
    OPTION_WALL,
    OPTION_ELAPSED,
    OPTION_LONGEST,
    OPTION_RETURN,
    OPTION_WAKERS,
    OPTION_BY,
    OPTION_NO_KERNEL,
    OPTION_INVERTED,
    OPTION_STEP,
    OPTION_BEFORE_REST,
    OPTION_ABSOLUTE,
    OPTION_IGNORE_DSO,
    OPTION_FAIL_ABOVE,
    OPTION_STRICT,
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
    // Added to an option that selects, they give its form for one side of diff.
    FOR_BEFORE = OPTION_COUNT,
    FOR_AFTER = 2 * OPTION_COUNT,
    ALL_OPTION_COUNT = 3 * OPTION_COUNT,
};

// cpquery_command, and with it --before-NAME and --after-NAME for each option that selects and has
// a value. It points into itself.
struct sided_command {
    struct command_spec spec;
    struct option_list list;
    struct option_spec options[2 * OPTION_COUNT];
    char names[2 * OPTION_COUNT][32];
};

void sided_command_init(struct sided_command *command);

extern const struct command_spec cpquery_command;

// NULL if there is none.
const struct report *report_named(const char *name);

// The report whose `render` makes this one's file, if there is any.
const struct report *renderer_of(const struct report *report);

// Whether an option is for a report that `takes` those groups.
bool option_applies(int option, unsigned takes);
// Whether it chooses other items than those that the report is always about.
bool option_is_beside_the_point(int option, const struct report *report);
