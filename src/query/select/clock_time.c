#include "query/select/clock_time.h"

#include "query/select/typed.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
enum {
    LAST_YEAR = 2261, // that nanoseconds in 63 bits can hold
    HOUR = 3600,
    DAY = 24 * HOUR,
};

static bool digits_then(const char *at, char separator)
{
    size_t count = strspn(at, DIGITS);
    return count && at[count] == separator;
}

bool looks_like_clock_time(const char *at)
{
    at += strspn(at, " \t");
    return digits_then(at, ':') || digits_then(at, '-');
}

static bool take_date(const char **at, struct tm *fields)
{
    const char *end = strptime(*at, "%Y-%m-%d", fields);
    struct tm normal = *fields;
    if (!end || fields->tm_year < 70 || fields->tm_year > LAST_YEAR - 1900)
        return false;
    timegm(&normal);
    *at = end;
    return normal.tm_mday == fields->tm_mday;
}

static bool take_time_of_day(const char **at, struct clock_time *time)
{
    const char *end = strptime(*at, "%H:%M", &time->fields);
    if (!end)
        return false;
    *at = end;
    time->precision = 60LL * BILLION;
    if (*end != ':')
        return true;
    ++*at;
    if (!take_decimal(at, &time->nanoseconds))
        return false;
    const char *point = memchr(end, '.', (size_t)(*at - end));
    time->precision = BILLION;
    while (point && ++point < *at)
        time->precision /= 10;
    return time->nanoseconds < 61LL * BILLION;
}

// After a blank, only a word or four digits are a zone: +2s would start the next range.
static bool take_zone(const char **at, struct clock_time *time)
{
    const char *next = *at + strspn(*at, " ");
    size_t word = !strncasecmp(next, "UTC", 3) || !strncasecmp(next, "GMT", 3)
                      ? 3
                      : toupper((unsigned char)*next) == 'Z';
    bool is_offset = (*next == '+' || *next == '-') &&
                     (next == *at || digits_then(next + 1, ':') ||
                      (strspn(next + 1, DIGITS) == 4 && !isalpha((unsigned char)next[5])));
    struct tm zone = {0};
    const char *end = word ? next + word : is_offset ? strptime(next, "%z", &zone) : *at;
    if (!end)
        return false;
    time->has_zone = end != *at;
    time->zone = zone.tm_gmtoff;
    *at = end;
    return true;
}

bool take_clock_time(const char **at, struct clock_time *time)
{
    *at += strspn(*at, " \t");
    *time =
        (struct clock_time){.has_date = digits_then(*at, '-'), .precision = (int64_t)DAY * BILLION};
    if (time->has_date) {
        if (!take_date(at, &time->fields))
            return false;
        if (!**at || !strchr("Tt ", **at) || !digits_then(*at + 1, ':'))
            return true;
        ++*at;
    }
    return take_time_of_day(at, time) && take_zone(at, time);
}

static int64_t on_day(const struct clock_time *time, const struct tm *date, int days_later)
{
    struct tm fields = {.tm_year = date->tm_year,
                        .tm_mon = date->tm_mon,
                        .tm_mday = date->tm_mday + days_later,
                        .tm_hour = time->fields.tm_hour,
                        .tm_min = time->fields.tm_min,
                        .tm_isdst = -1};
    int64_t seconds = time->has_zone ? timegm(&fields) - time->zone : mktime(&fields);
    return (int64_t)((uint64_t)seconds * BILLION + time->nanoseconds);
}

int64_t clock_time_resolve(const struct clock_time *time, int64_t near)
{
    if (time->has_date)
        return on_day(time, &time->fields, 0);
    struct tm date;
    gmtime_r(&(time_t){near / BILLION}, &date);
    int64_t best = 0;
    uint64_t least = UINT64_MAX;
    for (int days_later = -2; days_later <= 2; days_later++) {
        int64_t moment = on_day(time, &date, days_later);
        uint64_t distance = moment > near ? (uint64_t)moment - near : (uint64_t)near - moment;
        if (distance < least)
            best = moment, least = distance;
    }
    return best;
}
