#include "base/line_cursor.h"

enum {
    LINE_SEARCH_STEP = 256
};

// The functions here run for each of a kallsyms's 100,000 lines. They work on local pointers and
// store a cursor's members one by one: copying a cursor just after writing to it stalls the CPU.
static const unsigned char *past_blanks(const unsigned char *at, const unsigned char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

// Whether none of eight bytes is a space or a control character.
static bool are_all_visible(const unsigned char *at)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return !((bytes - ones * (' ' + 1)) & ~bytes & ones * 0x80);
}

static const unsigned char *past_word(const unsigned char *start, const unsigned char *end)
{
    const unsigned char *at = start;
    while (end - at >= 8 && are_all_visible(at))
        at += 8;
    if (at > start && end - at < 8 && are_all_visible(end - 8))
        return end;
    while (at < end && !is_blank(*at))
        at++;
    return at;
}

// A line ends at a LF or a CR. The search goes in steps, as a text may have none of either kind.
static const unsigned char *line_end(const unsigned char *at, const unsigned char *end)
{
    for (size_t step; (step = min_u64(end - at, LINE_SEARCH_STEP)); at += step) {
        const unsigned char *feed = memchr(at, '\n', step);
        const unsigned char *carriage = memchr(at, '\r', feed ? (size_t)(feed - at) : step);
        if (carriage || feed)
            return carriage ? carriage : feed;
    }
    return end;
}

struct cursor cursor_over_text(const char *text, size_t size)
{
    struct cursor c = cursor_over(text, size, false);
    if (size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0)
        cursor_take(&c, 3);
    return c;
}

bool cursor_next_line(struct cursor *text, struct cursor *line)
{
    const unsigned char *start = text->at = past_blanks(text->at, text->end);
    if (start == text->end)
        return false;
    const unsigned char *end = text->at = line_end(start, text->end);
    while (is_blank(end[-1])) // the first byte is no blank
        end--;
    *line = cursor_over(start, (size_t)(end - start), false);
    return true;
}

struct cursor cursor_word(struct cursor *line)
{
    const unsigned char *start = line->at, *end = past_word(start, line->end);
    line->at = past_blanks(end, line->end);
    return cursor_over(start, (size_t)(end - start), false);
}

// A digit's value plus one; 0 for any other byte.
static const uint8_t hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

// Without a branch for each digit. False if any of the bytes is none.
static bool append_eight_digits(const unsigned char *at, uint64_t *number)
{
    uint64_t digits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        digits |= (hex_digits[at[i]] - (uint64_t)1) << (28 - 4 * i);
    if (digits >> 32)
        return false;
    *number = *number << 32 | digits;
    return true;
}

bool cursor_hex_word(struct cursor *line, uint64_t *value)
{
    const unsigned char *first = line->at;
    if (cursor_left(line) > 2 && first[0] == '0' && (first[1] == 'x' || first[1] == 'X'))
        first += 2;
    const unsigned char *at = first;
    uint64_t number = 0;
    while (line->end - at >= 8 && at - first < 16 && append_eight_digits(at, &number))
        at += 8;
    for (; at < line->end && hex_digits[*at] && !(number >> 60); at++)
        number = number << 4 | (uint64_t)(hex_digits[*at] - 1);
    if (at == first || (at < line->end && !is_blank(*at)))
        return false;
    line->at = past_blanks(at, line->end);
    *value = number;
    return true;
}
