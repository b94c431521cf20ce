// One compilation unit's line table: from an address to a file number and a line.
#pragma once

#include "base/containers/range_map.h"
#include "base/containers/vector.h"
#include "base/cursor.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

// The rows of one run of instructions. The last row only marks its end.
struct line_sequence {
    size_t first, count;
};

// All zeros is an empty table.
struct source_lines {
    VECTOR(struct line_row) rows;
    VECTOR(struct line_sequence) sequences;
    struct range_map by_address; // of sequences
    bool damaged;                // the table holds only what came before the damage
};

// Runs the line program that `program` starts with. Sequences below `code_start` are of code that
// the linker discarded. False when memory runs out.
bool source_lines_read(struct source_lines *lines, struct cursor program, uint64_t code_start);

// NULL if no row covers the address.
const struct line_row *source_lines_find(const struct source_lines *lines, uint64_t address);

void source_lines_deinit(struct source_lines *lines);
