// Finds the rule for an address of a process. Nearly every look-up is one probe of a direct-mapped
// cache. A miss goes through the process's maps to the rules of the file there.
#pragma once

#include "machine/address_space.h"
#include "machine/dso.h"
#include "unwind/file_rules.h"
#include "unwind/jit_rules.h"

enum {
    RULE_CACHE_BITS = 14,
};

struct cached_rule {
    uint64_t address;
    const struct rule *rule; // NULL in a free slot
    uint32_t version;        // of the address space
    // What the address was mapped to. Most changes to the maps leave that, and so the rule, alone.
    uint32_t dso_index;
    uint64_t offset;
};

// Start one as all zeros but `dsos`. It is large, but untouched until it is used.
struct rule_finder {
    struct dso_set *dsos;
    struct rule_pool pool;
    struct jit_rules jit_rules;
    struct hash_table files; // struct file_rules by the address of their binary's owner

    // Set for each walk. After an error, which sticks, every new address is taken for no code.
    const struct address_space *space;
    const struct cpu *cpu;
    struct error *err;
    bool failed;

    struct cached_rule cache[1 << RULE_CACHE_BITS];
};

void rule_finder_deinit(struct rule_finder *finder);

// The rules of a DSO_FILE, which is loaded if need be. NULL after an error.
struct file_rules *rule_finder_file(struct rule_finder *finder, struct dso *dso, struct error *err);

// The DSO at `address` and the offset in it, or no DSO. It has no symbol.
struct location rule_finder_locate(const struct rule_finder *finder, uint64_t address);

const struct rule *rule_finder_fill(struct rule_finder *finder, struct cached_rule *slot,
                                    uint64_t address);

static inline const struct rule *rule_finder_find(struct rule_finder *finder, uint64_t address)
{
    // The version takes no part in choosing the slot, so new entries replace their stale forms.
    struct cached_rule *slot = &finder->cache[hash_integer(address) % COUNT_OF(finder->cache)];
    if (LIKELY(slot->address == address && slot->version == finder->space->version && slot->rule))
        return slot->rule;
    return rule_finder_fill(finder, slot, address);
}
