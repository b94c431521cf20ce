// The rules of one binary, for all processes. Each is worked out when an address is first met, and
// kept for the rest of its row. libdw's start of a row is not used, as it is too low after
// DW_CFA_restore_state.
#pragma once

#include "unwind/file_cfi.h"
#include "unwind/rule.h"

// File offsets; `end` is exclusive.
struct ruled_range {
    uint64_t start, end;
    const struct rule *rule;
};

enum {
    STUB_SECTIONS = 4,
};

struct file_rules {
    bool has_stubs;
    struct entry_bounds stubs[STUB_SECTIONS]; // link-time addresses
    struct file_cfi *cfi;
    struct binary_part code; // see file_code.h
    VECTOR(struct ruled_range) ranges;
    struct hash_table by_block; // by the block where it starts: a range's position, from 1
};

// `binary` must outlive them. NULL when memory runs out.
struct file_rules *file_rules_create(struct binary *binary);
void file_rules_destroy(struct file_rules *rules);

// The rule for a file offset. NULL when memory runs out.
const struct rule *file_rules_find(struct file_rules *rules, struct rule_pool *pool,
                                   uint64_t offset);
