// Reads the text files that people copy around (kallsyms, modules, perf maps) through a cursor.
// Line endings, blank lines, a byte-order mark, spacing, the case of hex digits and `0x` make no
// difference here, and so to no parser.
#pragma once

#include "base/cursor.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool is_blank(unsigned char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

// A cursor over a whole text.
struct cursor cursor_over_text(const char *text, size_t size);

// The next line that is not blank, without its outer blanks. False at the end of the text.
bool cursor_next_line(struct cursor *text, struct cursor *line);

// The next run of non-blanks, empty at the end of the line. Steps over the blanks after it too.
struct cursor cursor_word(struct cursor *line);

// Reads the next word as a hexadecimal number. False if it is none, or exceeds 64 bits.
bool cursor_hex_word(struct cursor *line, uint64_t *value);
