// Where a report goes. Writers append to `pending` and flush after each row, so that a result of
// any size takes little memory.
#pragma once

#include "base/error.h"
#include "base/text.h"

struct output {
    bool (*write)(const char *bytes, size_t size, struct error *err);
    // A remark for the user that is no part of the result.
    PRINTF_LIKE(1, 2) void (*note)(const char *format, ...);
    size_t width;     // in columns; SIZE_MAX for no limit
    bool is_terminal; // which must never get a control character
    bool has_colour;  // except those that a report sends for that
    struct text pending;
    bool has_regression, is_inconclusive; // the verdict of a gate
};

static inline bool output_flush(struct output *output, struct error *err)
{
    if (output->pending.failed)
        return fail_no_memory(err);
    bool ok = output->write(text_string(&output->pending), output->pending.length, err);
    text_clear(&output->pending);
    return ok;
}
