#include "base/text.h"

#include "base/containers/vector.h"

#include <stdio.h>
#include <string.h>

bool text_reserve(struct text *text, size_t more)
{
    if (text->failed)
        return false;
    if (more < text->capacity - text->length)
        return true;
    if (more < SIZE_MAX / 2)
        text->bytes = vector_grow(text->bytes, &text->capacity, text->length + more + 1, 1);
    text->failed = !text->bytes || more >= text->capacity - text->length;
    if (!text->failed)
        text->bytes[text->length] = '\0';
    return !text->failed;
}

void text_append(struct text *text, const void *bytes, size_t length)
{
    if (!length || !text_reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_append_string(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_format_list(struct text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length <= 0 || !text_reserve(text, (size_t)length))
        return;
    vsnprintf(text->bytes + text->length, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_format(struct text *text, const char *format, ...)
{
    PASS_FORMAT(format, text_format_list, text);
}

void text_clear(struct text *text)
{
    text->length = 0;
    if (text->bytes)
        text->bytes[0] = '\0';
}

void text_deinit(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}
