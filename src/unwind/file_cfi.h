// The call-frame information of one binary. It is sought in .eh_frame, then in the .debug_frame of
// the file that ran, then in that of its debug file. Each is opened only when those before it lack
// an address, since libdw inflates all of a file's DWARF to get at .debug_frame.
//
// Addresses are link-time ones. The functions that give a bool fail only when memory runs out.
#pragma once

#include "symbols/binary.h"
#include "unwind/entry_index.h"

#include <elfutils/libdw.h>

enum cfi_place {
    CFI_EH_FRAME,
    CFI_OWN_DEBUG_FRAME,
    CFI_SEPARATE_DEBUG_FRAME,
    CFI_PLACE_COUNT,
};

struct cfi_source {
    bool opened, indexed;
    Dwarf_CFI *cfi; // NULL if there is none in this place
    struct entry_index index;
};

struct file_cfi {
    const struct binary *binary;
    struct cfi_source sources[CFI_PLACE_COUNT];
};

// It is kept with the binary, for all that share its files. NULL when memory runs out.
struct file_cfi *file_cfi_of(struct binary *binary);

// The row of the CFI table for `address`, which the caller frees; NULL if there is none.
bool file_cfi_row(struct file_cfi *cfi, uint64_t address, Dwarf_Frame **row);

// The entry that covers `address`, or else the nearest before it, or else zeros.
bool file_cfi_entry(struct file_cfi *cfi, uint64_t address, struct entry_bounds *bounds);

// In file offsets, both: the entry that covers `offset`, or zeros.
bool file_cfi_function(struct file_cfi *cfi, uint64_t offset, struct entry_bounds *bounds);

// Whether .eh_frame covers a file offset; no other place is opened. False when memory runs out too.
bool file_cfi_in_eh_frame(struct file_cfi *cfi, uint64_t offset);
