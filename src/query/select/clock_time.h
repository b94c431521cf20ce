// A time on the wall clock, as ISO 8601 or a log writes it: 2026-03-01T14:02:03.5+01:00. A blank
// may stand for the T, and the seconds, the zone and either the date or the time of day may be left
// out. The date may also be 2026/03/01, 01/Mar/2026: or Mar 1, and a comma may stand for the point.
#pragma once

#include "base/compiler.h"

#include <time.h>

struct clock_time {
    struct tm fields;
    int64_t nanoseconds;
    int64_t precision; // the length of its last unit, in nanoseconds
    bool has_date, has_year, has_zone;
    int64_t zone; // seconds east of UTC
};

// Whether one begins at `at`, valid or not.
bool looks_like_clock_time(const char *at);
// Reads as the functions of typed.h do.
bool take_clock_time(const char **at, struct clock_time *time);

// In nanoseconds since 1970. With no zone it is local time, as TZ says. With no date, or no year,
// it is on the day that brings it nearest to `near`.
int64_t clock_time_resolve(const struct clock_time *time, int64_t near);
