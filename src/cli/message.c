#include "cli/message.h"

#include "base/utf8.h"

#include <stdio.h>

void print_message_list(const char *prefix, const char *format, va_list arguments)
{
    struct text raw = {0}, printable = {0};
    text_format_list(&raw, format, arguments);
    text_append_printable(&printable, text_string(&raw));
    fprintf(stderr, "%s%s%s\n", prefix ? prefix : "", prefix ? ": " : "",
            raw.failed || printable.failed ? "out of memory" : text_string(&printable));
    text_deinit(&raw);
    text_deinit(&printable);
}

void print_message(const char *prefix, const char *format, ...)
{
    PASS_FORMAT(format, print_message_list, prefix);
}
