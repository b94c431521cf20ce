// One machine instruction, as each decoder gives it.
#pragma once

#include "base/cursor.h"

enum instruction_set {
    SET_UNSUPPORTED,
    SET_DATA, // constants between instructions
    SET_X86_64,
    SET_X86_32,
    SET_ARM64,
    SET_ARM,
    SET_THUMB,
    SET_PPC64,
    SET_S390,
    SET_COUNT,
};

// Where execution goes after an instruction.
enum flow {
    FLOW_ON,
    FLOW_BRANCH, // to its target, or on
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
};

enum operand_use {
    OPERAND_UNSTATED,
    OPERAND_TARGET, // of a branch, a jump or a call; `text` ends where it belongs
    OPERAND_MEMORY, // what is read, written or pointed at, relative to the instruction pointer
};

struct instruction {
    size_t size;
    enum flow flow;
    enum operand_use use; // of `operand`
    uint64_t operand;     // an address
    char text[200];
};
