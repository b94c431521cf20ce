// Bytes, their address and their instruction set in; instructions with their targets out.
#pragma once

#include "disassemble/instruction.h"

struct disassembler;

// NULL when memory runs out.
struct disassembler *disassembler_create(void);
void disassembler_destroy(struct disassembler *disassembler);

// Takes one instruction from `code`, which has the byte order of instructions and is not empty.
// What cannot be decoded, or is longer than `most` bytes, is taken as bytes. Returns 0, ENOMEM, or
// ENOENT if the set's library is missing.
int disassemble(struct disassembler *disassembler, enum instruction_set set, struct cursor *code,
                uint64_t address, size_t most, struct instruction *instruction);
