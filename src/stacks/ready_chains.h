// The chains of some of a batch's samples, collected before the batch's turn; see forerunner.h.
// All zeros is none.
#pragma once

#include "stacks/chain.h"

struct ready_chain {
    const struct record *record;
    uint64_t history;                   // of the address space that it was collected in
    uint32_t address_end, restored_end; // it starts where the one before ends
    uint8_t cut;                        // enum chain_cut
    uint8_t user_chain;                 // enum user_chain
    uint8_t footing;                    // of the sample's ip, where the chain cache asks for that
    struct walk_end unwound;
};

struct ready_caller {
    struct hidden_caller caller; // without its DSO
    uint32_t file_number;
};

struct ready_chains {
    VECTOR(struct ready_chain) list; // in the order of their records
    VECTOR(struct code_address) addresses;
    VECTOR(struct ready_caller) restored;
    size_t passed; // of the list
};

void ready_chains_clear(struct ready_chains *ready);
void ready_chains_deinit(struct ready_chains *ready);

// False when memory runs out.
bool ready_chains_add(struct ready_chains *ready, const struct chain *chain,
                      const struct record *record, struct actor actor, enum footing footing);

// A guess, which reads none of the chains.
static inline bool ready_chains_may_have(const struct ready_chains *ready,
                                         const struct record *record)
{
    return ready->list.count && record->is_novel;
}

// Records must be asked for in their order. NULL if it has none that holds for the actor's maps.
const struct ready_chain *ready_chains_find(struct ready_chains *ready, const struct record *record,
                                            struct actor actor);

// Fills `chain` as chain_collect would have.
bool ready_chains_copy(const struct ready_chains *ready, const struct ready_chain *found,
                       struct actor actor, struct chain *chain, struct error *err);
