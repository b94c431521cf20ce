// A growable, NUL-terminated byte string; all zeros is an empty one. When memory runs out,
// `failed` is set and later appends do nothing, so a caller checks once at the end.
#pragma once

#include "base/compiler.h"

#include <stdarg.h>
#include <string.h>

struct text {
    char *bytes; // NULL until the first append
    size_t length, capacity;
    bool failed;
};

static inline const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

// Makes room for `more` bytes and a NUL after the present ones.
bool text_reserve(struct text *text, size_t more);

void text_append(struct text *text, const void *bytes, size_t length);
void text_append_string(struct text *text, const char *string);
PRINTF_LIKE(2, 3) void text_format(struct text *text, const char *format, ...);
PRINTF_LIKE(2, 0) void text_format_list(struct text *text, const char *format, va_list arguments);

// Empties the text but keeps its memory, and `failed`.
void text_clear(struct text *text);
void text_deinit(struct text *text);

static inline bool has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}
