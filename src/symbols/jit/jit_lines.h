// The source lines of one function, from its debug record in a jitdump.
#pragma once

#include "symbols/jit/jitdump.h"

struct jit_line {
    const char *file; // NULL, and line 0, where unknown
    uint32_t line;
};

struct jit_lines {
    bool damaged; // so it has no rows
    size_t count;
    struct jit_line_row {
        uint64_t offset; // in the function; the row holds up to the next
        struct jit_line line;
    } rows[];
};

// `record` is the function's JIT_PART_LINES. The result is in `arena`; NULL when memory runs out.
const struct jit_lines *jit_lines_parse(const struct jit_function *function, struct cursor record,
                                        struct arena *arena);

struct jit_line jit_lines_find(const struct jit_lines *lines, uint64_t offset);

// By how much a function's lines are too high, where no header tells the JIT. `path` is that of its
// dump, or of a file beside it. `lowest` and `highest` are the offsets of its lines as written.
uint64_t jit_line_shift(const char *path, uint16_t machine, const struct symbol *function,
                        uint64_t lowest, uint64_t highest);
