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

// A return address stands for the call before it, which may be the last of another function. One
// that was planted, as a signal trampoline's or a fiber's is, stands for itself.
bool code_address_locate(struct machines *machines, struct actor actor, struct code_address code,
                         struct location *location, struct error *err);
