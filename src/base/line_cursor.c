#include "base/line_cursor.h"

static bool is_blank(unsigned char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static void skip_blanks(struct cursor *c)
{
    while (c->at < c->end && is_blank(*c->at))
        c->at++;
}

struct cursor cursor_over_text(const char *text, size_t size)
{
    struct cursor c = cursor_over(text, size, false);
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        cursor_take(&c, 3);
    return c;
}

bool cursor_next_line(struct cursor *text, struct cursor *line)
{
    skip_blanks(text);
    size_t left = cursor_left(text);
    if (!left)
        return false;
    const unsigned char *newline = memchr(text->at, '\n', left);
    *line = cursor_split(text, newline ? (size_t)(newline - text->at) : left);
    while (is_blank(line->end[-1])) // the first byte is no blank
        line->end--;
    return true;
}

struct cursor cursor_word(struct cursor *line)
{
    const unsigned char *end = line->at;
    while (end < line->end && !is_blank(*end))
        end++;
    struct cursor word = cursor_split(line, (size_t)(end - line->at));
    skip_blanks(line);
    return word;
}

// A digit's value plus one; 0 for any other byte.
static const uint8_t hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

bool cursor_hex_word(struct cursor *line, uint64_t *value)
{
    const unsigned char *first = line->at;
    if (cursor_left(line) > 2 && first[0] == '0' && (first[1] == 'x' || first[1] == 'X'))
        first += 2;
    const unsigned char *at = first;
    uint64_t number = 0;
    for (; at < line->end && hex_digits[*at] && !(number >> 60); at++)
        number = number << 4 | (uint64_t)(hex_digits[*at] - 1);
    if (at == first || (at < line->end && !is_blank(*at)))
        return false;
    line->at = at;
    skip_blanks(line);
    *value = number;
    return true;
}
