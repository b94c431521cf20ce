// The few compiler extensions that the project uses, and small arithmetic helpers.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, arguments_at) \
    __attribute__((format(printf, format_at, arguments_at)))
// In a function whose last named parameter is `format`: calls one that ends as vprintf does.
#define PASS_FORMAT(format, function, ...)        \
    do {                                          \
        va_list arguments;                        \
        va_start(arguments, format);              \
        function(__VA_ARGS__, format, arguments); \
        va_end(arguments);                        \
    } while (0)
#define NOT_INLINED __attribute__((noinline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// For the end of a range that may reach the top of the address space.
static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

// Starts loading a cache line. The empty statement keeps gcc from taking a function that only
// prefetches for one that has no effect, and dropping the calls to it.
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}
