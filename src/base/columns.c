#include "base/columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define ELLIPSIS "..."

// Steps over one character and returns its width.
static size_t step(const char **at)
{
    wchar_t character;
    size_t size = mbrtowc(&character, *at, MB_CUR_MAX, &(mbstate_t){0});
    bool decoded = size <= MB_CUR_MAX;
    *at += decoded ? size : 1;
    return decoded && wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
}

// Steps over as much as fits in `width` columns, and returns how many that takes.
static size_t step_within(const char **at, size_t width)
{
    size_t used = 0;
    for (const char *next = *at; *next; *at = next) {
        size_t more = step(&next);
        if (more > width - used)
            break;
        used += more;
    }
    return used;
}

size_t columns_of(const char *string)
{
    return step_within(&string, SIZE_MAX);
}

size_t append_shortened(struct text *text, const char *string, size_t width)
{
    size_t left = columns_of(string), used = 0;
    const char *at = string;
    if (left > width) {
        size_t dots = min_u64(width, strlen(ELLIPSIS));
        used = step_within(&at, (width - dots + 1) / 2);
        left -= used;
        used += dots;
        text_format(text, "%.*s%.*s", (int)(at - string), string, (int)dots, ELLIPSIS);
        while (used + left > width)
            left -= step(&at);
    }
    text_append_string(text, at);
    return used + left;
}

// The > that closes the < at `open`, or NULL.
static const char *closing_bracket(const char *open)
{
    size_t depth = 0;
    for (const char *at = open; (at = strpbrk(at, "<>")); at++) {
        if (*at == '<')
            depth++;
        else if (at[-1] != '-' && !--depth) // an arrow closes nothing
            return at;
    }
    return NULL;
}

void append_without_templates(struct text *text, const char *name)
{
    const char *rest = name;
    for (const char *open = name; (open = strchr(open, '<')); open++) {
        // In Rust's <T as Trait>::method the brackets follow no name, and hold what matters.
        if (open == name || !(isalnum((unsigned char)open[-1]) || strchr("_)", open[-1])))
            continue;
        const char *close = closing_bracket(open);
        if (!close)
            break;
        text_format(text, "%.*s", (int)(open + 1 - rest), rest);
        open = rest = close;
    }
    text_append_string(text, rest);
}

void append_wrapped(struct text *text, const char *string, size_t indent, size_t width)
{
    size_t room = max_u64(width, indent + 2) - indent; // for one wide character at least
    for (;;) {
        const char *end = string;
        step_within(&end, room);
        const char *space = *end ? memrchr(string, ' ', (size_t)(end - string) + 1) : NULL;
        if (space && space > string)
            end = space;
        text_format(text, "%.*s\n", (int)(end - string), string);
        string = end + strspn(end, " ");
        if (!*string)
            return;
        text_format(text, "%*s", (int)indent, "");
    }
}
