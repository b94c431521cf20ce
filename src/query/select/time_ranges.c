#include "query/select/time_ranges.h"

#include "query/select/typed.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MOST_RANGES = 500,
};
#define HUNDRED_PERCENT (100LL * BILLION)
#define HOUR (3600LL * BILLION)
// No machine has been up for a billion seconds, and no recording is from before 2001.
#define EARLIEST_DATE ((int64_t)BILLION * BILLION)

struct moment {
    enum {
        ON_SAMPLES_CLOCK,
        FROM_START,
        IN_PERCENT, // billionths
        ON_WALL_CLOCK,
        SINCE_1970,  // or on the samples' clock, where that counts so too
        AFTER_START, // of the range
        END_OF_UNIT, // of a start that stands alone
    } kind;
    int64_t value;
    struct clock_time clock; // since 1970: only its precision
};

struct time_range {
    struct moment start, stop;
};

// Logs count from 1970 in seconds, milliseconds, microseconds or nanoseconds: the digits tell
// which.
static bool take_number(const char **at, struct moment *moment)
{
    bool is_marked = take_character(at, '@');
    const char *start = *at + strspn(*at, " \t");
    size_t digits = strspn(start, "0123456789");
    int64_t *unit = &moment->clock.precision;
    *unit = digits == 13 ? 1000000 : digits == 16 ? 1000 : digits == 19 ? 1 : BILLION;
    if (*unit == BILLION ? !take_decimal(at, &moment->value)
                         : !take_integer(at, &moment->value) ||
                               __builtin_mul_overflow(moment->value, *unit, &moment->value))
        return false;
    for (const char *place = start + digits + 1; place < *at; place++)
        *unit /= 10;
    moment->kind = is_marked || moment->value >= EARLIEST_DATE ? SINCE_1970 : ON_SAMPLES_CLOCK;
    return true;
}

static bool take_moment(const char **at, struct moment *moment)
{
    *moment = (struct moment){FROM_START, .value = 0};
    if (take_character(at, '+'))
        return take_duration(at, &moment->value);
    if (!looks_like_clock_time(*at))
        return take_number(at, moment);
    moment->kind = ON_WALL_CLOCK;
    return take_clock_time(at, &moment->clock);
}

// A blank after the comma ends the range, as in "5, 1,2". A time on the wall clock that stands
// alone is all of its last unit: 14:02 is that minute.
static bool take_start_and_stop(const char **at, struct time_range *range)
{
    *range = (struct time_range){.stop.value = INT64_MAX};
    bool has_start = !take_character(at, ',');
    if (has_start && !take_moment(at, &range->start))
        return false;
    if (has_start && !take_character(at, ',')) {
        if (range->start.kind != ON_WALL_CLOCK && range->start.kind != SINCE_1970)
            return take_character(at, '\0');
        range->stop.kind = END_OF_UNIT;
        return true;
    }
    const char *stop = *at + strspn(*at, " \t");
    if (!*stop || (stop > *at && memchr(stop, ',', strcspn(stop, " \t"))))
        return true;
    if (!take_moment(at, &range->stop))
        return false;
    if (has_start && range->start.kind != FROM_START && range->stop.kind == FROM_START)
        range->stop.kind = AFTER_START;
    return true;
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

// Ends of different kinds, and local times, have no order until there is a recording.
static bool runs_backwards(const struct time_range *range)
{
    return range->start.kind == range->stop.kind && range->start.value > range->stop.value;
}

static bool refuse(const struct time_ranges *ranges, struct error *err)
{
    return FAIL(err, ERROR_USAGE,
                "--time needs START,STOP, as in +2s,+2500ms or 14:02:00,14:02:30 or "
                "2026-03-01T14:02Z,+473ms, or in seconds; or a part such as 10%%/2 or "
                "0%%-10%%; not '%s'",
                ranges->typed);
}

bool time_ranges_parse(struct time_ranges *ranges, const char *value, struct error *err)
{
    const char *at = ranges->typed = value;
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
    } while (in_percent ? take_character(&at, ',')
                        : isblank((unsigned char)*at) && !take_character(&at, '\0'));
    return (valid && take_character(&at, '\0')) || refuse(ranges, err);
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

static bool is_on_wall_clock(const struct moment *moment, const struct recording_clock *recording)
{
    return moment->kind == ON_WALL_CLOCK ||
           (moment->kind == SINCE_1970 && recording->span.last < EARLIEST_DATE);
}

bool time_ranges_need_wall_clock(const struct time_ranges *ranges,
                                 const struct recording_clock *recording)
{
    vector_each (range, &ranges->list)
        if (is_on_wall_clock(&range->start, recording) || is_on_wall_clock(&range->stop, recording))
            return true;
    return false;
}

// The result and `near` are on the samples' clock.
static struct resolved_time place(const struct moment *moment,
                                  const struct recording_clock *recording, long double near)
{
    long double first = recording->span.first, last = recording->span.last, time = moment->value;
    long double offset = recording->wall_clock_offset;
    if (moment->kind == ON_WALL_CLOCK) {
        struct interval during = {clamp(first + offset), clamp(last + offset)};
        struct resolved_time wall = clock_time_place(&moment->clock, clamp(near + offset), during);
        return (struct resolved_time){
            {clamp(wall.unit.first - offset), clamp(wall.unit.last - offset)},
            clamp(wall.again - offset)};
    }
    if (moment->kind == FROM_START)
        time += first;
    else if (moment->kind == IN_PERCENT)
        time = first + roundl((last - first) * time / HUNDRED_PERCENT);
    else if (is_on_wall_clock(moment, recording))
        time -= offset;
    int64_t end =
        is_on_wall_clock(moment, recording) ? clamp(time + moment->clock.precision - 1) : INT64_MAX;
    return (struct resolved_time){{clamp(time), end}, clamp(time)};
}

static bool comes_twice(struct resolved_time time, struct interval span)
{
    return time.again > time.unit.first && time.unit.last >= span.first && time.again <= span.last;
}

static bool are_both_clock_times(const struct time_range *range)
{
    return range->start.kind == ON_WALL_CLOCK && range->stop.kind == ON_WALL_CLOCK;
}

static struct interval place_range(const struct time_range *range,
                                   const struct recording_clock *recording, long double near,
                                   bool *is_ambiguous)
{
    struct resolved_time start = place(&range->start, recording, near);
    int64_t first = start.unit.first;
    *is_ambiguous |= comes_twice(start, recording->span);
    if (range->stop.kind == END_OF_UNIT)
        return start.unit;
    if (range->stop.kind == AFTER_START)
        return (struct interval){first, clamp((long double)first + range->stop.value)};
    // A time of day is the next after the start. One just before it is a slip, and is refused.
    struct resolved_time stop =
        place(&range->stop, recording, are_both_clock_times(range) ? first + 11.0L * HOUR : near);
    if (range->stop.kind == ON_WALL_CLOCK && clock_time_is_day(&range->stop.clock))
        return (struct interval){first, stop.unit.last};
    if (stop.unit.first < first) // the clocks may have been set back in between
        return (struct interval){first < start.again ? first : start.again,
                                 stop.unit.first > stop.again ? stop.unit.first : stop.again};
    *is_ambiguous |= comes_twice(stop, recording->span);
    return (struct interval){first, stop.unit.first};
}

bool time_ranges_apply(const struct time_ranges *ranges, size_t index,
                       const struct recording_clock *recording, struct interval *window,
                       bool *is_ambiguous, struct error *err)
{
    const struct time_range *range = &ranges->list.items[index];
    struct interval span = recording->span;
    long double middle = span.first / 2.0L + span.last / 2.0L;
    *window = place_range(range, recording, middle, is_ambiguous);
    if (are_both_clock_times(range) && window->first > window->last)
        return refuse(ranges, err);
    // At 20:00, the nearest 06:00 is tomorrow's, but 06:00,22:00 means today.
    if (are_both_clock_times(range) && window->first > span.last)
        *window = place_range(range, recording, middle - 12 * HOUR, is_ambiguous);
    // Neighbouring parts share no instant.
    if (range->stop.kind == IN_PERCENT)
        window->last -= window->last > window->first && window->last != span.last;
    window->first = window->first < 0 ? 0 : window->first; // -1 is no time
    return true;
}
