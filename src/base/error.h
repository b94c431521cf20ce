// Errors are values. A function that can fail returns false or NULL and fills the caller's
// `struct error`, which needs no allocation and so can also report that memory ran out.
#pragma once

#include "base/compiler.h"

enum error_kind {
    ERROR_NONE,
    ERROR_NO_MEMORY,
    ERROR_INPUT,  // the recording, a database that is read, or a file that the user named
    ERROR_OUTPUT, // the file being written
    ERROR_USAGE,  // options that make no sense
    ERROR_CANCELLED,
};

struct error {
    enum error_kind kind;
    char message[4608]; // "FILE: cause", with room for a path of PATH_MAX bytes
};

PRINTF_LIKE(3, 4) void error_set(struct error *err, enum error_kind kind, const char *format, ...);

// Appends ": " and the system's text for `code`. ENOMEM overrides the kind.
PRINTF_LIKE(4, 5)
void error_set_errno(struct error *err, enum error_kind kind, int code, const char *format, ...);

// For `return FAIL(...)`. Macros, so that static analysis sees the false.
#define FAIL(err, ...) (error_set(err, __VA_ARGS__), false)
#define FAIL_ERRNO(err, ...) (error_set_errno(err, __VA_ARGS__), false)

static inline bool fail_no_memory(struct error *err)
{
    error_set(err, ERROR_NO_MEMORY, "out of memory");
    return false;
}

static inline void *null_for_no_memory(struct error *err)
{
    fail_no_memory(err);
    return NULL;
}
