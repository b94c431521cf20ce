// The header of a line table, DWARF 2 to 5 (section 6.2.4 of version 5), with its files.
//
// libdw gives the files only after it has run and sorted the whole table. It also skips DWARF 5's
// checksums, and refuses a table with a field that it does not know, as Zig's has.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vector.h"
#include "base/cursor.h"

enum {
    MD5_SIZE = 16
};

// What is stated of a source file's content; the rest is NULL or 0.
struct source_stamp {
    const char *path;
    const unsigned char *md5;
    uint64_t size, modified;
};

struct line_file {
    const char *name; // NULL if it cannot be read
    uint64_t folder;
    struct source_stamp stamp; // its path is NULL until line_header_join
};

struct line_sections {
    struct cursor tables, line_strings, strings;
};

// All zeros is an invalid header, with no files.
struct line_header {
    bool is_valid;
    struct cursor program;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const unsigned char *operand_counts; // of the standard opcodes, from 1

    VECTOR(struct line_file) folders, files; // by number; folder 0 is the compiler's
};

// These give false when memory runs out.

// Before DWARF 5 only the unit tells `compiler_folder`, which may be NULL.
bool line_header_read(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset, const char *compiler_folder);
// From an entry as DWARF 2 to 4 have it, in the header or in the program.
bool line_header_add_file(struct line_header *header, struct cursor *entry);
// Gives one of the header's files its path, if it has a name.
bool line_header_join(const struct line_header *header, struct line_file *file,
                      struct arena *arena);

void line_header_deinit(struct line_header *header);
