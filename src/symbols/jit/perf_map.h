// The text file in which a JIT lists its code: a line of "START SIZE NAME" for each function, with
// the numbers in hex. It holds no times, so where lines overlap, the later one wins.
#pragma once

#include "base/containers/range_map.h"
#include "base/containers/sort.h"
#include "base/text.h"
#include "symbols/symbol_table.h"
#include "symbols/unread_lines.h"

enum {
    PERF_MAP_MAX_SIZE = 1 << 30, // bytes; about ten million lines
};

// All zeros is an empty map.
struct perf_map {
    struct text contents; // the file; parsing ends each name with a NUL in place
    VECTOR(struct symbol) symbols;
    VECTOR(struct sort_pair) pieces; // by address: where a symbol becomes visible, and its index
    struct range_map contested;      // where lines with different names overlap
    struct unread_lines unread;
};

// Reads `contents`, once. False when memory runs out.
bool perf_map_parse(struct perf_map *map);
const struct symbol *perf_map_find(const struct perf_map *map, uint64_t address);
void perf_map_deinit(struct perf_map *map);
