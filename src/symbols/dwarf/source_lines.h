// One compilation unit's line table: from an address to a file number and a line.
#pragma once

#include "base/containers/range_map.h"
#include "symbols/dwarf/line_header.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

// The rows of one run of instructions. The last row only marks its end.
struct line_sequence {
    size_t first, count;
    struct line_row opening; // the first as written, which one of inlined code may have replaced
    const struct line_sequence *twin;   // the previous one with this start, if code was folded
    const struct line_sequence *chosen; // left NULL, for whoever chooses among twins
};

// All zeros is an empty table.
struct source_lines {
    VECTOR(struct line_row) rows;
    VECTOR(struct line_sequence) sequences;
    struct range_map by_address; // of sequences
    bool damaged;                // the table holds only what came before the damage
};

// Runs the header's program, which may add files to it. Sequences below `code_start` are of code
// that the linker discarded. False when memory runs out.
bool source_lines_read(struct source_lines *lines, struct line_header *header, uint64_t code_start);

// For a table of one sequence: lowers its addresses by `shift`, and takes its last row for a line
// that reaches to `end`. False when memory runs out.
bool source_lines_refit(struct source_lines *lines, uint64_t shift, uint64_t end);

// The last that covers the address, or NULL.
struct line_sequence *source_lines_sequence(const struct source_lines *lines, uint64_t address);
const struct line_row *source_lines_row(const struct source_lines *lines,
                                        const struct line_sequence *sequence, uint64_t address);

void source_lines_deinit(struct source_lines *lines);
