// From a place in a binary to its source line, and the functions inlined there.
#pragma once

#include "symbols/binary.h"

// Strings are NULL and lines 0 where unknown. Strings stay until the map is destroyed.
struct source_frame {
    const char *name;         // of an inlined function; NULL in the physical function's frame
    const char *linkage_name; // likewise, and NULL where DWARF has none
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

struct source_map;

// Debug information that is absent or unreadable is no failure: it is told in `diagnostics`, under
// `subject`, and look-ups find nothing. All arguments must outlive the map.
struct source_map *source_map_create(struct binary *binary, const struct symbol_search *search,
                                     const char *subject, struct diagnostics *diagnostics,
                                     struct error *err);
void source_map_destroy(struct source_map *map);

// `offset` is a file offset, as in the binary's symbols.
bool source_map_find(struct source_map *map, uint64_t offset, struct source_frames *frames,
                     struct error *err);
