// A time on the wall clock, as ISO 8601 or a log writes it: 2026-03-01T14:02:03.5+01:00. A blank
// may stand for the T, and the seconds, the zone and either the date or the time of day may be left
// out. The date may also be 2026/03/01, 01/Mar/2026:, 01 Mar 2026, 01 Mar or Mar 1, and a comma may
// stand for the point.
#pragma once

#include "base/compiler.h"

#include <time.h>

// Inclusive.
struct interval {
    int64_t first, last;
};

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

static inline bool clock_time_is_day(const struct clock_time *time)
{
    return time->precision == 24 * 3600 * INT64_C(1000000000);
}

struct resolved_time {
    struct interval unit; // all of its last unit; empty at the jump if the clocks skipped it
    int64_t again;        // where the clocks were set back, its other instant; else `unit.first`
};

// In nanoseconds since 1970. With no zone it is local time, as TZ says; one that came twice is read
// as the clocks stood `during` that time. With no date, or no year, it is on the day that brings it
// nearest to `near`.
struct resolved_time clock_time_place(const struct clock_time *time, int64_t near,
                                      struct interval during);

// Its first instant, as seen from `now`.
static inline int64_t clock_time_resolve(const struct clock_time *time, int64_t now)
{
    return clock_time_place(time, now, (struct interval){now, now}).unit.first;
}
