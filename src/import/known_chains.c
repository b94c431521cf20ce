#include "import/known_chains.h"

#include "base/containers/hash.h"

enum {
    MOST_CHAINS = 1 << 20, // past that, all are forgotten
    CUT_MASK = 3,          // the cut takes the place of these bits of the key
};

struct chain_key chain_key_of(const struct known_chains *chains, uint64_t leaf,
                              struct cursor callers)
{
    XXH128_hash_t hash = XXH3_128bits(callers.at, cursor_left(&callers));
    struct chain_key key = {hash.low64 ^ leaf, (uint32_t)hash.high64 & ~CUT_MASK};
    prefetch(hash_table_home(&chains->table, key.low));
    return key;
}

struct known_chain known_chains_find(const struct known_chains *chains, struct chain_key key)
{
    struct hash_search search = {.key = key.low};
    for (struct hash_slot *slot; (slot = hash_table_next(&chains->table, &search));)
        if (((uint32_t)slot->number & ~CUT_MASK) == key.high)
            return (struct known_chain){(uint32_t)(slot->number >> 32), slot->number & CUT_MASK};
    return (struct known_chain){0};
}

bool known_chains_add(struct known_chains *chains, struct chain_key key, struct known_chain chain)
{
    if (chains->table.count + 1 == MOST_CHAINS)
        hash_table_deinit(&chains->table);
    return hash_table_add_number(&chains->table, key.low,
                                 pack_u32(chain.path, key.high | chain.cut));
}

void known_chains_deinit(struct known_chains *chains)
{
    hash_table_deinit(&chains->table);
}
