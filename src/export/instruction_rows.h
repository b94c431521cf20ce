// One row of `instructions`: the decoded text with its operand's name, and its place in the source.
#pragma once

#include "export/core.h"
#include "machine/code/function_code.h"

// Set the core, and leave the rest zero.
struct instruction_rows {
    struct export_core *core;
    int64_t last_id;
    struct string_pool linker_names, shown_names;
    struct hash_table demangled; // from an address in the first pool to one in the second
    struct text text, scratch;
};

struct function_rows {
    uint32_t symbol_id;
    const struct code_request *request;
    struct function_code *code;
};

bool instruction_rows_add(struct instruction_rows *rows, const struct function_rows *function,
                          uint64_t offset, const struct instruction *instruction,
                          struct error *err);
void instruction_rows_deinit(struct instruction_rows *rows);
