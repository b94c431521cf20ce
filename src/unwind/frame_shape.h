// How far a function has set up its frame at some address, by its CFI. That tells what a chain
// which the kernel walked from there lacks, or has too much.
#pragma once

#include "unwind/file_cfi.h"

// All zeros where there is no CFI.
struct frame_shape {
    bool is_known : 1;
    bool saved_return : 1;  // the return address is in memory, not in a register
    bool moved_sp : 1;      // since the call, on a CPU whose calls push nothing
    bool has_frame : 1;     // it has taken stack beyond what the call pushed
    bool frame_pointer : 1; // it keeps one, on a CPU that is unwound
};

// `address` is a link-time one. False when memory runs out.
bool frame_shape_at(struct file_cfi *cfi, uint64_t address, struct frame_shape *shape);
