// What the frame pointer is worth at an address of a recorded chain, and so what the chain's next
// word is. It depends on the file and the offset alone.
#pragma once

#include "base/compiler.h"

enum footing {
    FOOTING_UNJUDGED,
    FOOTING_FRAMED,     // the next word is this function's return address
    FOOTING_BARE,       // it has no frame here: the next word is an outer function's, or garbage
    FOOTING_SEEMS_BARE, // by its code alone, which is believed only if the next word agrees
    FOOTING_UNKNOWN,    // the file, or its unwind information, is absent
    FOOTING_GENERATED,  // a JIT's code
    FOOTING_OUTERMOST,  // nothing called it
    FOOTING_SIGNAL,     // a signal trampoline: the interrupted function is not in the chain

    // These stand where a return address should, and are none.
    FOOTING_RETURN_PROBE, // the kernel has put it in the place of one
    FOOTING_FUNCTION,     // a function's first byte: a fiber's start, or a pointer to it
    FOOTING_NO_CALL,      // other code that follows no call
    FOOTING_NO_CODE,
};

enum {
    FOOTING_BITS = 4,
};

struct file_code;

enum footing footing_at(struct file_code *code, uint64_t offset, bool is_return);

// Whether a stack may start in the function there, as far as its code shows. Start code is often
// stripped of its name.
bool may_start_stack(struct file_code *code, uint64_t offset, bool is_return);

// False only if its code shows that it cannot.
bool may_return(struct file_code *code, uint64_t offset);
