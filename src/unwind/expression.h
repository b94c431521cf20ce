// Evaluates the DWARF expressions that CFI uses where "register plus offset" will not do: in PLT
// stubs, signal trampolines and functions that realign the stack (DWARF 5, section 2.5).
#pragma once

#include "unwind/frame.h"

#include <elfutils/libdw.h>

enum {
    EXPRESSION_MAX_OPERATIONS = 64, // the longest that compilers and linkers write have about ten
};

// As libdw decodes it.
struct expression {
    const Dwarf_Op *operations;
    size_t count;
};

// Gives the top of the stack at the end. Only the copied stack can be read, and `cfa` is the value
// of DW_OP_call_frame_cfa. Time and depth are bounded, whatever the operations are.
enum step expression_evaluate(struct expression expression, const struct cpu_frame *frame,
                              uint64_t cfa, uint64_t *result);
