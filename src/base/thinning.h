// The advice on events that -F or -c has thinned out, for the export and the reports.
#pragma once

#include <stdbool.h>

static inline const char *thinning_remedy(bool is_tracepoint)
{
    return is_tracepoint ? "To get all, record without -F and -c, and give the rate to the clock "
                           "alone: -e cpu-clock/freq=99/."
                         : "To get all, record with -e context-switches/period=1/.";
}
