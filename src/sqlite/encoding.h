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
    SERIAL_NULL = 0,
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
    bool has_ninth = value >> 56;
    int shift = has_ninth ? 57 : (63 - __builtin_clzll(value | 1)) / 7 * 7;
    for (; shift > 0; shift -= 7)
        *out++ = (uint8_t)(value >> shift | 0x80);
    *out = (uint8_t)(has_ninth ? value : value & 0x7f);
    return out + 1;
}

// A column's value in its shortest form. The serial type, always one byte, goes to *type.
static inline uint8_t *put_integer(uint8_t *out, int64_t value, uint8_t *type)
{
    if ((uint64_t)value <= 1) {
        *type = (uint8_t)(SERIAL_ZERO + value);
        return out;
    }
    // Both by the number of bytes that the value needs, less one.
    static const uint8_t types[] = {1, 2, 3, 4, 5, 5, 6, 6}, sizes[] = {1, 2, 3, 4, 6, 6, 8, 8};
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    unsigned needed = (63 ^ (unsigned)__builtin_clzll(magnitude << 1 | 1)) / 8;
    size_t size = sizes[needed];
    put_big_endian(out, (uint64_t)value << (64 - 8 * size), 8);
    *type = types[needed];
    return out + size;
}
