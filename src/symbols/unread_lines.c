#include "symbols/unread_lines.h"

#include <inttypes.h>

void unread_lines_add(struct unread_lines *unread, struct cursor line)
{
    if (!unread->count++)
        cursor_copy(&line, unread->first, min_u64(cursor_left(&line), sizeof unread->first - 1));
}

void unread_lines_report(const struct unread_lines *unread, const char *path, const char *form,
                         enum diagnostic_kind kind, struct diagnostics *diagnostics)
{
    if (unread->count)
        diagnostics_add(diagnostics, kind, path, unread->count,
                        "Skipped %" PRIu64 " line%s not of the form \"%s\", starting with \"%s\".",
                        unread->count, unread->count == 1 ? "" : "s", form, unread->first);
}
