// What every test file includes: cmocka, and assertions for the project's error values.
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// cmocka's assertions are not marked as leaving the test; tell the static analyser that they do.
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_int_equal
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true(pointer)
#define assert_int_equal(a, b) assert_true((uint64_t)(a) == (uint64_t)(b))
#define fail() abort()
#endif

// For a call that fills `err` when it gives false or NULL.
#define assert_ok(call, err)                          \
    do {                                              \
        if (!(call))                                  \
            fail_msg("%s: %s", #call, (err).message); \
    } while (0)

#define assert_contains(text, part)                         \
    do {                                                    \
        const char *text_ = (text);                         \
        if (!strstr(text_, part))                           \
            fail_msg("\"%s\" is not in:\n%s", part, text_); \
    } while (0)

#define assert_lacks(text, part)                        \
    do {                                                \
        const char *text_ = (text);                     \
        if (strstr(text_, part))                        \
            fail_msg("\"%s\" is in:\n%s", part, text_); \
    } while (0)
