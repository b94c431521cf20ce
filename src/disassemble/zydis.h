// x86. Capstone 4 lacks much of AVX-512, which libc's hottest functions use. The syntax is Intel's:
// in AT&T's, Zydis 4.0 leaves out the star of an indirect jump and gets size suffixes wrong.
#pragma once

#include "disassemble/instruction.h"

#include <Zydis/Zydis.h>

struct zydis {
    ZydisDecoder long_mode, legacy_mode;
    ZydisFormatter formatter;
};

void zydis_init(struct zydis *zydis);

// False if `code` does not start with an instruction.
bool zydis_decode(const struct zydis *zydis, enum instruction_set set, struct cursor code,
                  uint64_t address, struct instruction *instruction);
