// The rules of one binary, each worked out when its address is first met, for all processes.
#pragma once

#include "unwind/file_cfi.h"
#include "unwind/rule.h"

struct file_rules {
    struct file_cfi cfi;
    struct hash_table by_offset;
};

// `binary` must outlive them. NULL when memory runs out.
struct file_rules *file_rules_create(const struct binary *binary);
void file_rules_destroy(struct file_rules *rules);

// The rule for a file offset. NULL when memory runs out.
const struct rule *file_rules_find(struct file_rules *rules, struct rule_pool *pool,
                                   uint64_t offset);
