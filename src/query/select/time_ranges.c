#include "query/select/time_ranges.h"

#include "query/select/typed.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MOST_RANGES = 500,
};
#define HUNDRED_PERCENT (100LL * BILLION)

struct moment {
    enum {
        ON_SAMPLES_CLOCK,
        FROM_START,
        IN_PERCENT, // billionths
        ON_WALL_CLOCK,
    } kind;
    int64_t value; // on the wall clock: what to add to `clock`
    struct clock_time clock;
};

struct time_range {
    struct moment start, stop;
};

static bool take_moment(const char **at, struct moment *moment)
{
    *moment = (struct moment){ON_SAMPLES_CLOCK, .value = 0};
    if (take_character(at, '+')) {
        moment->kind = FROM_START;
        return take_duration(at, &moment->value);
    }
    if (!looks_like_clock_time(*at))
        return take_decimal(at, &moment->value);
    moment->kind = ON_WALL_CLOCK;
    return take_clock_time(at, &moment->clock);
}

// A blank after the comma ends the range, as in "5, 1,2". A time on the wall clock that stands
// alone is all of its last unit: 14:02 is that minute.
static bool take_start_and_stop(const char **at, struct time_range *range)
{
    *range = (struct time_range){.stop.value = INT64_MAX};
    if (!take_character(at, ',')) {
        if (!take_moment(at, &range->start))
            return false;
        if (!take_character(at, ',')) {
            if (range->start.kind != ON_WALL_CLOCK)
                return take_character(at, '\0');
            range->stop = range->start;
            range->stop.value = range->start.clock.precision - 1;
            return true;
        }
    }
    const char *stop = *at + strspn(*at, " \t");
    bool is_next_start = stop > *at && memchr(stop, ',', strcspn(stop, " \t"));
    return !*stop || is_next_start || take_moment(at, &range->stop);
}

// A%-B%, or A%/N, or A% for A%/1.
static bool take_percentages(const char **at, struct time_range *range)
{
    int64_t from, to, slice = 1;
    if (!take_decimal(at, &from) || !take_character(at, '%'))
        return false;
    if (take_character(at, '-')) {
        if (!take_decimal(at, &to) || !take_character(at, '%'))
            return false;
    } else {
        if ((take_character(at, '/') && !take_integer(at, &slice)) || !slice ||
            __builtin_mul_overflow(from, slice, &to))
            return false;
        from = to - from;
    }
    *range = (struct time_range){{IN_PERCENT, .value = from}, {IN_PERCENT, .value = to}};
    return to <= HUNDRED_PERCENT;
}

// Ends of different kinds, and times of day, have no order until there is a recording.
static bool runs_backwards(const struct time_range *range)
{
    const struct moment *start = &range->start, *stop = &range->stop;
    if (start->kind != stop->kind)
        return false;
    if (start->kind != ON_WALL_CLOCK)
        return start->value > stop->value;
    int64_t from = clock_time_resolve(&start->clock, 0);
    return (start->clock.has_date || !stop->clock.has_date) &&
           from > clock_time_resolve(&stop->clock, from);
}

bool time_ranges_parse(struct time_ranges *ranges, const char *value, struct error *err)
{
    const char *at = value;
    bool in_percent = strchr(value, '%'), valid;
    do {
        struct time_range range;
        valid = (in_percent ? take_percentages : take_start_and_stop)(&at, &range) &&
                !runs_backwards(&range);
        if (!valid)
            break;
        if (ranges->list.count == MOST_RANGES)
            return FAIL(err, ERROR_USAGE, "--time takes at most %d ranges", MOST_RANGES);
        if (!vector_push(&ranges->list, range))
            return fail_no_memory(err);
        ranges->needs_wall_clock |=
            range.start.kind == ON_WALL_CLOCK || range.stop.kind == ON_WALL_CLOCK;
    } while (in_percent ? take_character(&at, ',')
                        : isblank((unsigned char)*at) && !take_character(&at, '\0'));
    return (valid && take_character(&at, '\0')) ||
           FAIL(err, ERROR_USAGE,
                "--time needs START,STOP, as in +2s,+2500ms or 14:02:00,14:02:30 or "
                "2026-03-01T14:02Z, or in the samples' seconds; or a part such as 10%%/2 or "
                "0%%-10%%; not '%s'",
                value);
}

void time_ranges_deinit(struct time_ranges *ranges)
{
    vector_free(&ranges->list);
}

// A long double holds every int64_t, and any sum of a few.
static int64_t clamp(long double time)
{
    return time >= (long double)INT64_MAX    ? INT64_MAX
           : time <= (long double)-INT64_MAX ? -INT64_MAX
                                             : llroundl(time);
}

static int64_t time_of(const struct moment *moment, const struct recording_clock *recording)
{
    long double first = recording->span.first, length = recording->span.last - first;
    long double offset = recording->wall_clock_offset;
    switch (moment->kind) {
    case FROM_START:
        return clamp(first + moment->value);
    case IN_PERCENT:
        return clamp(first + roundl(length * moment->value / HUNDRED_PERCENT));
    case ON_WALL_CLOCK:
        return clamp(clock_time_resolve(&moment->clock, clamp(first + length / 2 + offset)) -
                     offset + moment->value);
    default:
        return moment->value;
    }
}

struct interval time_ranges_apply(const struct time_ranges *ranges, size_t index,
                                  const struct recording_clock *recording)
{
    const struct time_range *range = &ranges->list.items[index];
    struct interval window = {time_of(&range->start, recording), time_of(&range->stop, recording)};
    // Neighbouring parts share no instant.
    if (range->stop.kind == IN_PERCENT)
        window.last -= window.last > window.first && window.last != recording->span.last;
    window.first = window.first < 0 ? 0 : window.first; // -1 is no time
    return window;
}
