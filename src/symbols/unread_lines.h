// The lines of a text file that its parser could make nothing of. All zeros is none.
#pragma once

#include "base/cursor.h"
#include "base/diagnostics.h"

struct unread_lines {
    uint64_t count;
    char first[64]; // how the first of them begins
};

void unread_lines_add(struct unread_lines *unread, struct cursor line);

// Adds nothing if all lines were read. `form` shows what a line should look like.
void unread_lines_report(const struct unread_lines *unread, const char *path, const char *form,
                         enum diagnostic_kind kind, struct diagnostics *diagnostics);
