// What an x86 instruction does to control and to the frame pointer. It makes no text, and so costs
// a fraction of `disassemble`.
#pragma once

#include "disassemble/instruction.h"

// What `operand` is.
enum x86_operand {
    X86_NO_OPERAND,
    X86_RELATIVE,      // the target of a branch, a jump or a call
    X86_MEMORY,        // an address that needs no register but the instruction pointer
    X86_FROM_REGISTER, // a 32-bit distance from a register, by which i386 code reaches its GOT
};

struct x86_step {
    uint64_t operand;
    uint8_t size;
    uint8_t flow;        // enum flow
    uint8_t kind;        // enum x86_operand
    bool takes_address;  // lea
    bool is_idle;        // a no-op or a branch target's mark
    bool sets_frame;     // it points the frame pointer into the stack
    bool restores_frame; // it loads the frame pointer from the stack
};

// Takes one instruction from `code`, which lies at `address`. False if there is none.
bool x86_step_take(struct cursor *code, bool is_64_bit, uint64_t address, struct x86_step *step);
