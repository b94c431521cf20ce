// arm64, Arm, Thumb, ppc64 and s390. The library is opened at first need: linked, its 77,000
// relocations would cost every export a millisecond and 2 MB.
#pragma once

#include "disassemble/instruction.h"

#include <capstone/capstone.h>

// All zeros is one that is not open yet.
struct capstone {
    void *library;
    __typeof__(cs_disasm_iter) *decode;
    struct capstone_mode {
        csh handle;
        cs_insn *decoded;
    } modes[SET_COUNT][2]; // by whether the bytes are swapped
};

// Readies it for code of this set, in the byte order of `code`. Returns 0, ENOMEM, or ENOENT if
// the library cannot be loaded or lacks the set.
int capstone_open(struct capstone *capstone, enum instruction_set set, struct cursor code);
void capstone_deinit(struct capstone *capstone);

// False if `code` does not start with an instruction that the library knows.
bool capstone_decode(const struct capstone *capstone, enum instruction_set set, struct cursor code,
                     uint64_t address, struct instruction *instruction);
