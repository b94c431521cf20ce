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

// Redis starts a line with its pid and its role, as in "812:M ".
static const char *after_redis_prefix(const char *at)
{
    const char *colon = at + strspn(at, DIGITS);
    return digits_then(at, ':') && colon[1] && strchr("MSCX", colon[1]) && colon[2] == ' '
               ? colon + 3
               : at;
}

// "2 Mar" is a date only before a year or a time of day: "1,2 Mar 1" are two ranges.
static bool starts_with_day_and_month(const char *at)
{
    const char *end = digits_then(at, ' ') ? strptime(at, "%d %b ", &(struct tm){0}) : NULL;
    return end && (strspn(end, DIGITS) == 4 || digits_then(end, ':'));
}

static bool looks_like_date(const char *at)
{
    return digits_then(at, '-') || digits_then(at, '/') || isalpha((unsigned char)*at) ||
           starts_with_day_and_month(at);
}

bool looks_like_clock_time(const char *at)
{
    at += strspn(at, " \t");
    return digits_then(at, ':') || looks_like_date(at);
}

// A date such as 01/03/2026 is not among them, as it means another day in another country.
static bool take_date(const char **at, struct clock_time *time)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%d/%b/%Y",
                                        "%d %b %Y", "%d %b",    "%b %d"};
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
    *at = after_redis_prefix(*at + strspn(*at, " \t"));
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

static int64_t zone_at(int64_t seconds)
{
    struct tm local = {0};
    localtime_r(&(time_t){seconds}, &local);
    return local.tm_gmtoff;
}

static uint64_t distance(int64_t moment, struct interval to)
{
    return moment < to.first  ? (uint64_t)to.first - moment
           : moment > to.last ? (uint64_t)moment - to.last
                              : 0;
}

// The first second in which the zone is that of `after`.
static int64_t find_change(int64_t before, int64_t after)
{
    for (int64_t zone = zone_at(after); after - before > 1;) {
        int64_t middle = before + (after - before) / 2;
        *(zone_at(middle) == zone ? &after : &before) = middle;
    }
    return after;
}

static int64_t in_nanoseconds(int64_t seconds, int64_t more)
{
    return (int64_t)((uint64_t)seconds * BILLION + more);
}

// `shown` is what the clocks show, counted as if it were UTC. mktime will not do: of two instants
// it picks one by its earlier calls.
static struct resolved_time find_instant(const struct clock_time *time, int64_t shown,
                                         struct interval during)
{
    int64_t old_zone = time->has_zone ? time->zone : zone_at(shown - DAY),
            new_zone = time->has_zone ? time->zone : zone_at(shown + DAY);
    int64_t first = in_nanoseconds(shown - old_zone, time->nanoseconds), again = first;
    if (old_zone != new_zone) {
        int64_t change = find_change(shown - DAY, shown + DAY), jump = in_nanoseconds(change, 0);
        int64_t by_new = in_nanoseconds(shown - new_zone, time->nanoseconds);
        if (first >= jump && by_new < jump)
            return (struct resolved_time){{jump, jump - 1}, jump};
        if (by_new >= jump)
            again = by_new;
        if (first >= jump)
            first = by_new;
        if (during.first >= jump ||
            (during.last >= jump && distance(again, during) < distance(first, during))) {
            int64_t earlier = first;
            first = again, again = earlier;
        }
    }
    return (struct resolved_time){{first, (int64_t)((uint64_t)first + time->precision - 1)}, again};
}

static struct resolved_time on_day(const struct clock_time *time, const struct tm *date,
                                   int days_later, struct interval during)
{
    int64_t shown = timegm(&(struct tm){.tm_year = date->tm_year,
                                        .tm_mon = date->tm_mon,
                                        .tm_mday = date->tm_mday + days_later,
                                        .tm_hour = time->fields.tm_hour,
                                        .tm_min = time->fields.tm_min});
    if (!clock_time_is_day(time))
        return find_instant(time, shown, during);
    // A day may have 23 or 25 hours, and starts at the first of two midnights.
    struct interval long_ago = {INT64_MIN, INT64_MIN};
    int64_t first = find_instant(time, shown, long_ago).unit.first;
    return (struct resolved_time){{first, find_instant(time, shown + DAY, long_ago).unit.first - 1},
                                  first};
}

struct resolved_time clock_time_place(const struct clock_time *time, int64_t near,
                                      struct interval during)
{
    tzset();
    if (time->has_year)
        return on_day(time, &time->fields, 0, during);
    struct tm date;
    gmtime_r(&(time_t){near / BILLION}, &date);
    struct resolved_time best = {0};
    uint64_t least = UINT64_MAX;
    for (int later = -2; later <= 2; later++) {
        struct tm in_year = time->fields;
        in_year.tm_year = date.tm_year + later;
        struct resolved_time moment =
            time->has_date ? on_day(time, &in_year, 0, during) : on_day(time, &date, later, during);
        uint64_t away = distance(moment.unit.first, (struct interval){near, near});
        if (away < least)
            best = moment, least = away;
    }
    return best;
}
