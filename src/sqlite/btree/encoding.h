// How SQLite stores numbers (https://sqlite.org/fileformat2.html, sections 1.6 and 2.1).
// Each function writes at `out` and returns the end of what it wrote.
#pragma once

#include "base/compiler.h"

#include <endian.h>
#include <string.h>

enum {
    MAX_VARINT_SIZE = 9,
    ONE_BYTE_VARINTS = 0x80, // the values below this
    ENCODING_SLACK = 8,      // bytes that may be overwritten past the end
};

// A record is a header, with its own size and each column's serial type, and then the values.
enum serial_type {
    SERIAL_NULL = 0, // 1 to 4 are integers of as many bytes
    SERIAL_48_BITS = 5,
    SERIAL_64_BITS = 6,
    SERIAL_ZERO = 8,  // and 9 is one; neither has a value
    SERIAL_BLOB = 12, // plus twice the length, as is text
    SERIAL_TEXT = 13,
};

// The low `size` bytes of `value`, for a size of 1 to 8, with no slack needed.
static inline uint8_t *put_big_endian(uint8_t *out, uint64_t value, size_t size)
{
    uint64_t bytes = htobe64(value << (64 - 8 * size));
    memcpy(out, &bytes, size);
    return out + size;
}

// Seven bits a byte, the highest first; a ninth byte holds eight.
static inline uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    if (UNLIKELY(value >> 56)) {
        for (int shift = 57; shift >= 8; shift -= 7)
            *out++ = (uint8_t)(value >> shift | 0x80);
        return put_big_endian(out, value, 1);
    }
    uint64_t bytes = value & 0x7f, size = 1; // the first byte is the lowest
    for (; value >>= 7; size++)
        bytes = bytes << 8 | (value & 0x7f) | 0x80;
    bytes = htole64(bytes);
    memcpy(out, &bytes, sizeof bytes);
    return out + size;
}

// A column's value in its shortest form. The serial type, always one byte, goes to *type.
// A column is mostly 0 or mostly not, but a branch on its size would often be mispredicted.
static inline uint8_t *put_integer(uint8_t *out, int64_t value, uint8_t *type)
{
    // By the bytes that it needs, less one.
    static const uint8_t sizes[] = {1, 2, 3, 4, 6, 6, 8, 8};
    static const uint8_t types[] = {
        1, 2, 3, 4, SERIAL_48_BITS, SERIAL_48_BITS, SERIAL_64_BITS, SERIAL_64_BITS};
    uint64_t bits = (uint64_t)value;
    if (bits <= 1) {
        *type = (uint8_t)(SERIAL_ZERO + bits);
        return out;
    }
    unsigned needed = (63U - __builtin_clzll(bits ^ bits << 1)) / 8, size = sizes[needed];
    *type = types[needed];
    put_big_endian(out, bits << (64 - 8 * size), 8);
    return out + size;
}
