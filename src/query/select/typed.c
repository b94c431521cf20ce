#include "query/select/typed.h"

#include <ctype.h>
#include <string.h>

bool take_character(const char **at, char wanted)
{
    const char *next = *at + strspn(*at, " \t\r\n");
    if (*next == wanted)
        *at = next + (wanted != '\0');
    return *next == wanted;
}

bool take_integer(const char **at, int64_t *value)
{
    const char *start = *at + strspn(*at, " \t"), *end = start;
    int64_t number = 0;
    for (; isdigit((unsigned char)*end); end++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *end - '0', &number))
            return false;
    if (end > start)
        *at = end, *value = number;
    return end > start;
}

static bool take_parts(const char **at, int64_t *whole, int64_t *billionths)
{
    *billionths = 0;
    if (!take_integer(at, whole))
        return false;
    if (**at != '.')
        return true;
    ++*at;
    for (int64_t place = BILLION / 10; isdigit((unsigned char)**at); place /= 10, ++*at) {
        if (!place)
            return false;
        *billionths += place * (**at - '0');
    }
    return true;
}

static bool scale(int64_t whole, int64_t billionths, int64_t unit, int64_t *value)
{
    int64_t rest = unit < BILLION ? billionths * unit / BILLION : unit / BILLION * billionths;
    return !__builtin_mul_overflow(whole, unit, value) &&
           !__builtin_add_overflow(*value, rest, value);
}

bool take_decimal(const char **at, int64_t *value)
{
    int64_t whole, billionths;
    return take_parts(at, &whole, &billionths) && scale(whole, billionths, BILLION, value);
}

bool take_duration(const char **at, int64_t *value)
{
    static const struct {
        const char *name;
        int64_t nanoseconds;
    } units[] = {
        {"ns", 1},
        {"us", 1000},
        {"\xc2\xb5s", 1000},
        {"ms", 1000000},
        {"s", BILLION},
        {"min", 60LL * BILLION},
        {"m", 60LL * BILLION},
        {"h", 3600LL * BILLION},
        {"d", 24LL * 3600 * BILLION},
        {"w", 7LL * 24 * 3600 * BILLION},
    };
    int64_t whole, billionths;
    if (!take_parts(at, &whole, &billionths))
        return false;
    const char *name = *at + strspn(*at, " \t");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t length = strlen(units[i].name);
        if (strncasecmp(name, units[i].name, length) == 0 &&
            !isalpha((unsigned char)name[length])) {
            *at = name + length;
            return scale(whole, billionths, units[i].nanoseconds, value);
        }
    }
    return scale(whole, billionths, BILLION, value);
}

bool take_list_entry(struct list_entry *entry)
{
    const char *at = entry->rest;
    if (!at)
        return false;
    size_t length = strcspn(at, ","), first = strspn(at, " \t"), end = length;
    while (end > first && isblank((unsigned char)at[end - 1]))
        end--;
    *entry = (struct list_entry){at[length] ? at + length + 1 : NULL, at, at + first, length,
                                 end - first};
    return true;
}
