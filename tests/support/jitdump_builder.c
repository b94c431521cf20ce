#include "support/jitdump_builder.h"

static void put(struct dump_builder *dump, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text_append(&dump->bytes,
                    &(uint8_t){(uint8_t)(value >> 8 * (dump->big_endian ? size - 1 - i : i))}, 1);
}

void dump_header(struct dump_builder *dump, uint64_t flags)
{
    const uint32_t fields[] = {0x4a695444, 1, 40, 0, dump->from_v8 ? 0xdeadbeef : 0, 0, 0, 0};
    text_clear(&dump->bytes);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put(dump, fields[i], 4);
    put(dump, flags, 8);
}

void dump_record(struct dump_builder *dump, uint32_t type, uint64_t time, const uint64_t *fields,
                 size_t count, size_t tail_size)
{
    put(dump, type, 4);
    put(dump, 16 + 8 * count + tail_size, 4);
    put(dump, time, 8);
    for (size_t i = 0; i < count; i++)
        put(dump, fields[i], 8);
}

void dump_load(struct dump_builder *dump, uint64_t time, uint64_t at, uint64_t size,
               const char *name)
{
    dump_record(dump, 0, time, (uint64_t[]){dump->writer, at, at, size, at}, 5,
                strlen(name) + 1 + size);
    text_append(&dump->bytes, name, strlen(name) + 1);
    while (size--)
        put(dump, 0x90, 1);
}

void dump_move(struct dump_builder *dump, uint64_t time, uint64_t from, uint64_t to, uint64_t size)
{
    dump_record(dump, 1, time, (uint64_t[]){0, to, from, to, size, from}, 6, 0);
}

static size_t file_length(const struct dump_line *line)
{
    return line->file_length ? line->file_length : strlen(line->file);
}

void dump_lines(struct dump_builder *dump, uint64_t at, const struct dump_line *lines, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += 16 + file_length(&lines[i]) + 1;
    size_t padding = -size % 8;
    dump_record(dump, DUMP_DEBUG_RECORD, 0, (uint64_t[]){at, count}, 2, size + padding);
    for (size_t i = 0; i < count; i++) {
        put(dump, lines[i].address, 8);
        put(dump, lines[i].line, 4);
        put(dump, 0, 4);
        text_append(&dump->bytes, lines[i].file, file_length(&lines[i]) + 1);
    }
    put(dump, 0, padding);
}

void dump_unwind_table(struct dump_builder *dump, uint32_t size, uint8_t frame_size)
{
    enum {
        CIE_SIZE = 24,
        FDE_SIZE = 20,
        HEADER_SIZE = 4,
        ALL = CIE_SIZE + FDE_SIZE + HEADER_SIZE
    };
    dump_record(dump, DUMP_UNWIND_RECORD, 0, (uint64_t[]){ALL, HEADER_SIZE, ALL}, 3, ALL);
    put(dump, CIE_SIZE - 4, 4);
    put(dump, 0, 4);
    // Relative addresses of 4 bytes; the CFA is rsp + 8, and the return address lies just below.
    text_append(&dump->bytes, "\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0", CIE_SIZE - 8);
    put(dump, FDE_SIZE - 4, 4);
    put(dump, CIE_SIZE + 4, 4);
    put(dump, -(uint64_t)(((size + 7) & ~7U) + CIE_SIZE + 8), 4);
    put(dump, size, 4);
    text_append(&dump->bytes, (uint8_t[]){0, 0x0e, frame_size, 0}, 4); // DW_CFA_def_cfa_offset
    text_append(&dump->bytes, "\1\xff\xff\xff", HEADER_SIZE);
}
