// Where an Arm or arm64 file's code changes between Arm, Thumb and data. The Arm ELF ABI marks that
// with mapping symbols, and a Thumb function by the lowest bit of its address.
#pragma once

#include "machine/code/function_code.h"

// All zeros is none.
struct arm_marks {
    VECTOR(struct code_mark) list; // in order
    bool are_complete;             // there are mapping symbols, so each holds until the next
};

// False when memory runs out.
bool arm_marks_read(struct arm_marks *marks, const struct binary *binary);

// Sets the instruction set and the marks of the code that starts at this file offset.
void arm_marks_apply(const struct arm_marks *marks, uint64_t start, struct function_code *code);
