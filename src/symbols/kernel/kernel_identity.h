// What tells one kernel from another, and where KASLR put it.
#pragma once

#include "base/build_id.h"

enum {
    KERNEL_PAGE_SIZE = 4096, // the smallest of any architecture
};

// The addresses of _text, _stext, _etext and _edata in a source of names; 0 where it lacks one.
struct kernel_landmarks {
    uint64_t text, stext, etext, edata;
};

// Takes note of a symbol, if it is one of the four.
void kernel_landmarks_note(struct kernel_landmarks *landmarks, const char *name, uint64_t address);

// What a recording knows of its kernel. All zeros is nothing.
struct recorded_kernel {
    struct build_id build_id;
    // The reference symbol at record time. 0 if kptr_restrict hid it, or there is no MMAP record.
    uint64_t reference;
    bool refers_to_stext; // else to _text
    uint64_t text_size;   // from the reference symbol; 0 if the record does not tell
};

// What to add to the source's addresses to get the recorded ones; 0 if the recording does not
// tell. False if the source lacks the reference symbol.
bool recorded_kernel_shift(const struct recorded_kernel *recorded,
                           const struct kernel_landmarks *landmarks, uint64_t *shift);

// Whether both tell the size of their text, and it is the same.
bool recorded_kernel_has_size_of(const struct recorded_kernel *recorded,
                                 const struct kernel_landmarks *landmarks);

// What shows that the source is another kernel's, as a clause; NULL if nothing does.
const char *recorded_kernel_mismatch(const struct recorded_kernel *recorded,
                                     const struct kernel_landmarks *landmarks);
