// One address of a stack, and the code that it stands for.
#pragma once

#include "machine/machines.h"

enum origin {
    ORIGIN_RECORDED,
    ORIGIN_RESTORED, // `address` is a position among the chain's restored callers
    ORIGIN_GAP,      // it has no address, and becomes [skipped]
};

struct code_address {
    uint64_t address;
    uint8_t mode;   // enum cpu_mode
    bool is_return; // it stands where a return address does
    uint8_t origin; // enum origin
    uint32_t frame; // 0, unless judging it has come across that
};

// What caches know an address by.
struct code_key {
    uint64_t address;
    uint32_t tag;
};

// `space` is a version, or stands for a file; it tells what `code`'s address is an address in.
static inline struct code_key code_key_in(uint32_t space, struct code_address code)
{
    return (struct code_key){code.address, 2 * space + code.is_return};
}

static inline struct code_key code_key_of(struct actor actor, struct code_address code)
{
    return code_key_in(mode_is_user(code.mode)     ? actor.thread->space->version
                       : mode_is_kernel(code.mode) ? actor.machine->kernel_version
                                                   : 0,
                       code);
}

// Files count down from the top of the numbers, and versions up from the bottom.
static inline uint32_t space_of_file(const struct dso *dso)
{
    return INT32_MAX - dso->index;
}

static inline uint64_t code_key_hash(struct code_key key)
{
    return hash_integer(key.address + ((uint64_t)key.tag << 32));
}

// The mapping that holds a user address and, for a return address, the byte before it; or NULL.
static inline const struct range *code_address_map(struct actor actor, struct code_address code)
{
    const struct range *map =
        mode_is_user(code.mode) ? range_map_find(&actor.thread->space->maps, code.address) : NULL;
    return map && code.address - code.is_return >= map->start ? map : NULL;
}

// A return address stands for the call before it, which may be the last of another function. One
// that was planted, as a signal trampoline's or a fiber's is, stands for itself.
bool code_address_locate(struct machines *machines, struct actor actor, struct code_address code,
                         struct location *location, struct error *err);
