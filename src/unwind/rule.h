// A rule tells how to get from a frame at some address to its caller. It is a row of the CFI table
// cut down to the registers that matter, or says why there is no such row.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "unwind/expression.h"

enum rule_kind {
    RULE_CFI,
    RULE_SIGNAL,       // the CFI of a signal trampoline, whose caller was interrupted
    RULE_OUTERMOST,    // a program's entry point, or CFI that says there is no return address
    RULE_THREAD_START, // code without CFI that is outermost once it has made a call
    RULE_STUB,         // a PLT stub without CFI
    RULE_NO_CFI,       // other code without it, in a file
    RULE_NO_FILE,      // code of a file that was not found
    RULE_JIT,
    RULE_NOT_CODE, // data, or nothing mapped
};

enum recovery_method {
    RECOVER_FROM_SLOT,       // it is saved at the CFA plus `offset`
    RECOVER_FROM_REGISTER,   // it is the register `base` plus `offset`
    RECOVER_FROM_ADDRESS,    // it is saved where the expression says
    RECOVER_FROM_EXPRESSION, // it is the expression's value
};

// How to get one of the caller's values. It has no padding, so that rules compare as bytes.
struct recovery {
    uint8_t method; // enum recovery_method
    uint8_t target; // the register that it restores
    uint8_t base;
    uint8_t operation_count;
    int32_t offset;
    const Dwarf_Op *operations;
};

struct rule {
    uint32_t kind; // enum rule_kind
    uint32_t restore_count;
    // The rest is for RULE_CFI and RULE_SIGNAL.
    struct recovery cfa, return_address;
    struct recovery restores[]; // the registers that the frame has changed
};

// Owns rules, and keeps equal ones once: a large program has a few hundred, which stay in the
// CPU's cache. All zeros is an empty pool.
struct rule_pool {
    struct arena memory;
    struct hash_table by_content;
};

// The rule of a kind that has no details.
const struct rule *rule_of_kind(enum rule_kind kind);

// A row that cannot be expressed gives RULE_NO_CFI. NULL when memory runs out.
const struct rule *rule_translate(struct rule_pool *pool, Dwarf_Frame *row, const struct cpu *cpu);

void rule_pool_deinit(struct rule_pool *pool);
