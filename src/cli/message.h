// Lines on stderr. They may quote a recording, so control characters are escaped.
#pragma once

#include "base/compiler.h"

#include <stdarg.h>

// Prints "PREFIX: message", or with a NULL prefix the message alone, and a newline.
PRINTF_LIKE(2, 3) void print_message(const char *prefix, const char *format, ...);
PRINTF_LIKE(2, 0)
void print_message_list(const char *prefix, const char *format, va_list arguments);
