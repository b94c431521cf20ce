#include "query/select/clock_time.h"

#include "query/select/typed.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
enum {
    LAST_YEAR = 2261, // that nanoseconds in 63 bits can hold
    A_LEAP_YEAR = 2000,
    HOUR = 3600,
    DAY = 24 * HOUR,
};

static bool digits_then(const char *at, char separator)
{
    size_t count = strspn(at, DIGITS);
    return count && at[count] == separator;
}

static bool looks_like_date(const char *at)
{
    return digits_then(at, '-') || digits_then(at, '/') || isalpha((unsigned char)*at);
}

bool looks_like_clock_time(const char *at)
{
    at += strspn(at, " \t");
    return digits_then(at, ':') || looks_like_date(at);
}

// A date such as 01/03/2026 is not among them, as it means another day in another country.
static bool take_date(const char **at, struct clock_time *time)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%d/%b/%Y", "%b %d"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        time->fields = (struct tm){.tm_year = A_LEAP_YEAR - 1900};
        const char *end = strptime(*at, forms[i], &time->fields);
        struct tm normal = time->fields;
        if (!end || normal.tm_year < 70 || normal.tm_year > LAST_YEAR - 1900)
            continue;
        timegm(&normal);
        *at = end;
        time->has_year = strchr(forms[i], 'Y');
        return normal.tm_mday == time->fields.tm_mday;
    }
    return false;
}

// Python's and Java's logs write 14:02:03,123. Any other comma ends the time.
static void take_fraction_after_comma(const char **at, struct clock_time *time)
{
    size_t digits = **at == ',' ? strspn(*at + 1, DIGITS) : 0;
    if (!digits || digits % 3 || digits > 9 || (*at)[digits + 1] == '.')
        return;
    for (++*at; digits--; ++*at)
        time->nanoseconds += (**at - '0') * (time->precision /= 10);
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
    if (!point)
        take_fraction_after_comma(at, time);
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
    if (is_offset && *end == ' ' && isupper((unsigned char)end[1]) &&
        !strptime(end + 1, "%b", &zone))
        *at += 1 + strspn(end + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"); // Go adds the zone's name
    return true;
}

bool take_clock_time(const char **at, struct clock_time *time)
{
    *at += strspn(*at, " \t");
    *time =
        (struct clock_time){.has_date = looks_like_date(*at), .precision = (int64_t)DAY * BILLION};
    if (time->has_date) {
        if (!take_date(at, time))
            return false;
        if (!**at || !strchr("Tt :", **at) || !digits_then(*at + 1, ':'))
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
    if (time->has_year)
        return on_day(time, &time->fields, 0);
    struct tm date;
    gmtime_r(&(time_t){near / BILLION}, &date);
    int64_t best = 0;
    uint64_t least = UINT64_MAX;
    for (int later = -2; later <= 2; later++) {
        struct tm in_year = time->fields;
        in_year.tm_year = date.tm_year + later;
        int64_t moment = time->has_date ? on_day(time, &in_year, 0) : on_day(time, &date, later);
        uint64_t distance = moment > near ? (uint64_t)moment - near : (uint64_t)near - moment;
        if (distance < least)
            best = moment, least = distance;
    }
    return best;
}
