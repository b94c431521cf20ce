// Pieces of a line, as cursors that are passed by value.
#pragma once

#include "base/line_cursor.h"

static inline struct cursor between(const unsigned char *start, const unsigned char *end)
{
    return (struct cursor){.at = start, .end = end};
}

static inline struct cursor over_string(const char *string)
{
    return cursor_over(string, strlen(string), false);
}

static inline struct cursor trimmed(struct cursor text)
{
    while (text.at < text.end && is_blank(*text.at))
        text.at++;
    while (text.at < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

static inline bool starts_with(struct cursor text, const char *start)
{
    return cursor_left(&text) >= strlen(start) && memcmp(text.at, start, strlen(start)) == 0;
}

static inline bool ends_with(struct cursor text, const char *end)
{
    size_t length = strlen(end);
    return cursor_left(&text) >= length && memcmp(text.end - length, end, length) == 0;
}

// These two shorten the text if it starts or ends so.
static inline bool drop_start(struct cursor *text, const char *start)
{
    return starts_with(*text, start) && cursor_take(text, strlen(start));
}

static inline bool drop_end(struct cursor *text, const char *end)
{
    bool found = ends_with(*text, end);
    text->end -= found ? strlen(end) : 0;
    return found;
}

// NULL if it is not there.
static inline const unsigned char *find_text(struct cursor text, const char *sought)
{
    return memmem(text.at, cursor_left(&text), sought, strlen(sought));
}

static inline bool is_made_of(struct cursor text, const char *allowed)
{
    for (const unsigned char *at = text.at; at < text.end; at++)
        if (!*at || !strchr(allowed, *at))
            return false;
    return cursor_left(&text);
}

// Takes the last word off a trimmed text, which stays trimmed.
static inline struct cursor drop_last_word(struct cursor *text)
{
    struct cursor word = between(text->end, text->end);
    while (word.at > text->at && !is_blank(word.at[-1]))
        word.at--;
    *text = trimmed(between(text->at, word.at));
    return word;
}

// Whether all of the text is a number without a sign that fits 63 bits.
static inline bool read_number(struct cursor text, int64_t *number)
{
    int64_t sum = 0;
    for (const unsigned char *at = text.at; at < text.end; at++)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, *at - '0', &sum))
            return false;
    if (!cursor_left(&text))
        return false;
    *number = sum;
    return true;
}

static inline bool read_signed(struct cursor text, int64_t *number)
{
    bool is_negative = drop_start(&text, "-");
    if (!read_number(text, number))
        return false;
    *number = is_negative ? -*number : *number;
    return true;
}

static inline bool read_hex(struct cursor word, uint64_t *number)
{
    return cursor_hex_word(&word, number) && !cursor_left(&word);
}
