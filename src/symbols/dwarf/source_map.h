// From a place in a binary to its source line, and the functions inlined there.
#pragma once

#include "symbols/binary.h"
#include "symbols/dwarf/source_stamps.h"
#include "symbols/find/search.h"

// Strings are NULL and lines 0 where unknown. Strings stay as long as the binary.
struct source_frame {
    const char *name;         // of an inlined function; NULL in the physical function's frame
    const char *linkage_name; // likewise, and NULL where DWARF has none
    const char *scoped_name;  // of an inlined C++ function that has no linkage name
    const char *file;         // where this function is at: the call of the next frame, if any
    uint32_t line;
    const char *declared_file; // where the function is defined
    uint32_t declared_line;
};

// The physical function first, then those inlined into it, outermost first. Empty where the debug
// information says nothing. Valid until the next look-up.
struct source_frames {
    const struct source_frame *items;
    size_t count;
};

// `offset` is a file offset, as in the binary's symbols. Debug information is read at first need,
// and kept with the binary. If it is absent or unreadable, that is no failure: it is told in
// `diagnostics`, under `subject`, and nothing is found.
bool source_map_find(struct binary *binary, const struct symbol_search *search, const char *subject,
                     struct diagnostics *diagnostics, uint64_t offset, struct source_frames *frames,
                     struct error *err);

// Appends the files of each compilation unit that a look-up has hit. One may come many times.
bool source_map_stamps(struct binary *binary, struct source_stamps *stamps, struct error *err);
