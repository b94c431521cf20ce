// Fits printable UTF-8 into a terminal's columns, of which a character takes none, one or two.
// The widths come from the C library, so the program must have chosen a UTF-8 locale.
#pragma once

#include "base/text.h"

size_t columns_of(const char *string);

// Appends at most `width` columns and returns how many. What is too wide loses its middle, since
// both ends of a C++ name or of a path tell more.
size_t append_shortened(struct text *text, const char *string, size_t width);

// Appends a name with the arguments of its templates left out, as in std::vector<>::push_back.
void append_without_templates(struct text *text, const char *name);

// Appends lines that end by column `width`, broken at spaces where there are any. The first goes
// on from column `indent`, and the others are indented to it.
void append_wrapped(struct text *text, const char *string, size_t indent, size_t width);
