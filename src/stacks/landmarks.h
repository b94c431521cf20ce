// Functions whose place in a stack means something, known by their names.
#pragma once

#include "machine/dso.h"

enum landmark {
    LANDMARK_NONE,
    LANDMARK_ENTRY_STUB, // a kernel's, for an exception or interrupt: its "caller" was interrupted
    LANDMARK_PLANTED,    // its first byte is put where a return address goes, with no call
    LANDMARK_PADDING,    // it fills the room before a kernel function, and never runs
    LANDMARK_START,      // nothing that keeps a frame pointer need have called it
    LANDMARK_MAIN,
    LANDMARK_RUST_START, // it has the crate's main called through a pointer
};

enum landmark landmark_at(const struct location *location);
