// Finds a JIT's files and gives account of them. They have no build id, and a pid means nothing on
// another machine, so a file counts only if the user pointed at it or at its root, if it has the
// recorded inode, or if the recording may have been made here.
#pragma once

#include "symbols/find/search.h"
#include "symbols/jit/jit_timeline.h"
#include "symbols/jit/perf_map.h"

// Of one process.
struct jit_files {
    int32_t pid;
    const char *root; // as in a binary_request
    const struct symbol_search *search;
    struct search_report *report;
    struct arena *arena; // for paths, and the dumps' functions
};

// These give false when memory runs out. Why a file was not read goes into the report.
bool jit_files_read_map(struct jit_files *files, struct perf_map *map);
bool jit_files_read_dump(struct jit_files *files, const char *path, uint64_t inode,
                         struct jit_timeline *timeline);
