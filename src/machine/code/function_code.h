// A function's bytes, from whichever source has them. Each source is a file of this folder.
#pragma once

#include "disassemble/instruction.h"
#include "machine/dso.h"
#include "symbols/settle.h"

enum {
    MOST_CODE_SIZE = 16 << 20, // of one function
};

// What is sought.
struct code_request {
    struct dso *dso;
    const struct symbol *symbol; // its name is NULL if an unwind entry gave the bounds
    uint64_t ran_at;             // the address of its start when it was first sampled
};

// From `start` on, in the terms of the DSO's symbols, the bytes are of this set.
struct code_mark {
    uint64_t start;
    enum instruction_set set;
};

// A symbol that an operand refers to.
struct code_name {
    const char *name; // as the linker has it; NULL if there is none
    uint64_t offset;
    bool is_elsewhere; // the operand is a blank for the loader to fill, and no address
};

struct function_code {
    const char *missing; // if not NULL, why there are no bytes, and the remedy; nothing else is set
    struct cursor bytes;
    uint64_t address; // of the first
    enum instruction_set set;
    const struct code_mark *marks, *marks_end; // the changes of set after the start, in order

    // `address` is the instruction's own. May be NULL.
    bool (*name_operand)(void *source, uint64_t address, const struct instruction *instruction,
                         struct code_name *name, struct error *err);
    void *source;
};

static inline struct code_name name_in_table(const struct symbol_table *table,
                                             const struct symbol *symbol, uint64_t place,
                                             struct text *scratch)
{
    if (!symbol)
        return (struct code_name){0};
    return (struct code_name){.name = symbol_table_name(table, symbol, scratch),
                              .offset = place - symbol->start};
}
