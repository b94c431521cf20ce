// From a place in a binary to its source line, and the functions inlined there.
#pragma once

#include "symbols/binary.h"
#include "symbols/dwarf/line_header.h"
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
// `diagnostics`, under `subject`, which is the binary's path as mapped, and nothing is found.
bool source_map_find(struct binary *binary, const struct symbol_search *search, const char *subject,
                     struct diagnostics *diagnostics, uint64_t offset, struct source_frames *frames,
                     struct error *err);

struct source_function {
    const char *name;    // as the linker has it
    uint32_t line;       // where it is defined
    uint8_t result_size; // in bytes, if it returns an integer or a pointer
    bool result_is_signed;
};

// `function` comes with the symbol's usual name. If functions were folded into one there, it gets
// the name of the one whose frames are found. Does nothing for a symbol that is not the binary's.
bool source_map_function(struct binary *binary, const struct symbol_search *search,
                         const char *subject, const struct symbol *symbol,
                         struct source_function *function, struct error *err);

struct source_stamps {
    VECTOR(struct source_stamp) list;
};

// Appends the files that look-ups have given. One may come many times.
bool source_map_stamps(struct binary *binary, struct source_stamps *stamps, struct error *err);
