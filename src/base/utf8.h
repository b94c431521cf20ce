// Names in a recording are arbitrary bytes: the kernel cuts thread names inside a character, and
// a stranger's file may hold terminal escapes. These functions keep them plain text.
#pragma once

#include "base/text.h"

bool utf8_is_valid(const char *bytes, size_t length);

// Replaces each maximal invalid sequence (Unicode section 3.9) by U+FFFD.
void text_append_utf8(struct text *text, const char *bytes, size_t length);

// The same, and writes C0 and C1 control characters as \xNN and those of direction as \uNNNN, so
// that a terminal obeys none.
void text_append_printable(struct text *text, const char *string);
