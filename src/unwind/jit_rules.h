// The rules of generated code, from the unwind tables in a jitdump.
#pragma once

#include "symbols/jit/jitdump.h"
#include "unwind/rule.h"

// The rules worked out so far. All zeros is none.
struct jit_rules {
    struct hash_table by_place;
    struct arena memory;
};

// RULE_JIT where the dump has no usable row. NULL after an error. `cpu` is the sample's, since
// not every dump states its own.
const struct rule *jit_rules_find(struct jit_rules *rules, struct rule_pool *pool,
                                  const struct cpu *cpu, const struct jit_function *function,
                                  uint64_t address, struct error *err);
void jit_rules_deinit(struct jit_rules *rules);
