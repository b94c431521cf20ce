// Builds a jitdump in memory. All zeros is an empty little-endian one. It states no machine.
#pragma once

#include "base/text.h"

struct dump_builder {
    struct text bytes;
    bool big_endian, from_v8;
    uint64_t writer; // the pid in later loads; the header has 0
};

enum {
    DUMP_DEBUG_RECORD = 2,
    DUMP_UNWIND_RECORD = 4,
};

// Starts anew.
void dump_header(struct dump_builder *dump, uint64_t flags);
// The caller appends `tail_size` more bytes.
void dump_record(struct dump_builder *dump, uint32_t type, uint64_t time, const uint64_t *fields,
                 size_t count, size_t tail_size);
// The code is all 0x90, and its index is its first address.
void dump_load(struct dump_builder *dump, uint64_t time, uint64_t at, uint64_t size,
               const char *name);
void dump_move(struct dump_builder *dump, uint64_t time, uint64_t from, uint64_t to, uint64_t size);

struct dump_line {
    uint64_t address;
    uint32_t line;
    const char *file;
    size_t file_length; // for a name with NULs in it
};

// These two come before their function's load.
void dump_lines(struct dump_builder *dump, uint64_t at, const struct dump_line *lines,
                size_t count);
// For x86-64 code of `size` bytes, whose frame is `frame_size` with the return address.
void dump_unwind_table(struct dump_builder *dump, uint32_t size, uint8_t frame_size);
