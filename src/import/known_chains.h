// The paths that the text of whole chains has led to. A profile repeats its chains, and hashing
// one is far cheaper than reading it line by line. The text is not kept, since it is many times the
// size of the tree: 94 bits of its hash stand for it. All zeros is none.
#pragma once

#include "base/containers/hash_table.h"
#include "base/cursor.h"

struct known_chains {
    struct hash_table table;
};

struct chain_key {
    uint64_t low;
    uint32_t high;
};

enum script_cut {
    SCRIPT_WHOLE,
    SCRIPT_CUT_AT_LIMIT,
    SCRIPT_CUT_IN_UNWINDING,
    SCRIPT_CUT_BY_DAMAGE,
    SCRIPT_CUT_COUNT,
};

struct known_chain {
    uint32_t path; // 0 if it is not known
    enum script_cut cut;
};

// `leaf` stands for the first frame, whose own line differs in its address from sample to sample.
struct chain_key chain_key_of(const struct known_chains *chains, uint64_t leaf,
                              struct cursor callers);
struct known_chain known_chains_find(const struct known_chains *chains, struct chain_key key);
// False when memory runs out.
bool known_chains_add(struct known_chains *chains, struct chain_key key, struct known_chain chain);
void known_chains_deinit(struct known_chains *chains);
