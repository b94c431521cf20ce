// Which instruction set a file or a recording has. The host's plays no part.
#pragma once

#include "disassemble/instruction.h"

// From an ELF header's e_machine. Arm's may also be Thumb.
enum instruction_set instruction_set_of_machine(unsigned machine);
// From the name that uname(2) gives, which may be NULL.
enum instruction_set instruction_set_of_name(const char *name);

// For 32-bit Arm code that no symbol marks.
enum instruction_set arm_or_thumb(struct cursor code, uint64_t address);

// The length of the instruction that `code` starts with, as far as it shows without decoding.
size_t instruction_length(enum instruction_set set, struct cursor code);
