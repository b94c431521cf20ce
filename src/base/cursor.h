// The one way to read input bytes. A read past the end gives zeros, empties the cursor and sets
// `overrun`, so a parser reads all its fields and checks once. The cursor owns the byte order and
// needs no alignment.
#pragma once

#include "base/compiler.h"

#include <string.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct cursor {
    const unsigned char *at, *end;
    bool swap; // the bytes are not in the host's order
    bool overrun;
};

// `bytes` is never NULL; pass "" for none.
static inline struct cursor cursor_over(const void *bytes, size_t size, bool swap)
{
    const unsigned char *start = bytes;
    return (struct cursor){.at = start, .end = start + size, .swap = swap};
}

static inline size_t cursor_left(const struct cursor *c)
{
    return (size_t)(c->end - c->at);
}

// Steps over `size` bytes and returns where they start, or NULL when fewer are left.
static inline const unsigned char *cursor_take(struct cursor *c, uint64_t size)
{
    const unsigned char *start = c->at;
    if (UNLIKELY(size > cursor_left(c))) {
        c->at = c->end;
        c->overrun = true;
        return NULL;
    }
    c->at += size;
    return start;
}

// The same for an array whose count comes from the input.
static inline const unsigned char *cursor_take_array(struct cursor *c, uint64_t count,
                                                     size_t item_size)
{
    uint64_t size;
    return cursor_take(c, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

// A cursor over the next `size` bytes. If fewer are left, both cursors are overrun.
static inline struct cursor cursor_split(struct cursor *c, uint64_t size)
{
    const unsigned char *start = cursor_take(c, size);
    return start ? cursor_over(start, (size_t)size, c->swap) : *c;
}

static inline void cursor_copy(struct cursor *c, void *destination, size_t size)
{
    const unsigned char *start = cursor_take(c, size);
    if (LIKELY(start))
        memcpy(destination, start, size);
    else
        memset(destination, 0, size);
}

static inline uint8_t cursor_u8(struct cursor *c)
{
    const unsigned char *start = cursor_take(c, 1);
    return start ? *start : 0;
}

static inline uint16_t cursor_u16(struct cursor *c)
{
    uint16_t value;
    cursor_copy(c, &value, sizeof value);
    return c->swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *c)
{
    uint32_t value;
    cursor_copy(c, &value, sizeof value);
    return c->swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *c)
{
    uint64_t value;
    cursor_copy(c, &value, sizeof value);
    return c->swap ? __builtin_bswap64(value) : value;
}

// An unsigned number of 1, 2, 4 or else 8 bytes.
static inline uint64_t cursor_unsigned(struct cursor *c, size_t size)
{
    switch (size) {
    case 1:
        return cursor_u8(c);
    case 2:
        return cursor_u16(c);
    case 4:
        return cursor_u32(c);
    default:
        return cursor_u64(c);
    }
}

// A string in place, stepping past its NUL. Without a NUL: an overrun, and "".
static inline const char *cursor_string(struct cursor *c)
{
    const unsigned char *nul = memchr(c->at, 0, cursor_left(c));
    const unsigned char *start = cursor_take(c, nul ? (uint64_t)(nul - c->at) + 1 : UINT64_MAX);
    return start ? (const char *)start : "";
}

// DWARF's numbers of seven bits a byte, lowest first. Bits past the 64th are dropped.
static inline uint64_t cursor_leb128(struct cursor *c, bool is_signed)
{
    uint64_t value = 0, bit = 1;
    uint8_t byte;
    do {
        byte = cursor_u8(c);
        value |= (byte & 0x7fU) * bit;
        bit <<= 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 ? value | -bit : value;
}

static inline uint64_t cursor_uleb128(struct cursor *c)
{
    return cursor_leb128(c, false);
}

static inline int64_t cursor_sleb128(struct cursor *c)
{
    return (int64_t)cursor_leb128(c, true);
}
