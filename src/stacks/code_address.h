// One address of a stack, and the code that it stands for.
#pragma once

#include "machine/machines.h"

struct code_address {
    uint64_t address;
    uint8_t mode;   // enum cpu_mode
    bool is_return; // it stands where a return address does
};

// A return address stands for the call before it, which may be the last of another function. One
// that was planted, as a signal trampoline's or a fiber's is, stands for itself.
bool code_address_locate(struct machines *machines, struct actor actor, struct code_address code,
                         struct location *location, struct error *err);
