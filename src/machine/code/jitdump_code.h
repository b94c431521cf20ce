// A JIT's code, from the jitdump that named it.
#pragma once

#include "machine/code/function_code.h"

// All zeros is none.
struct jitdump_code {
    const struct jit_code *jit;
    const struct jit_function *function;
    struct text bytes;
};

// Leaves `code` as it is if no dump has the function's bytes. `recorded_set` serves for a dump that
// states no machine, as Python 3.13's does.
bool jitdump_code_find(struct jitdump_code *source, const struct code_request *request,
                       enum instruction_set recorded_set, struct function_code *code,
                       struct error *err);
