// The names of one process's generated code, from its perf map and its jitdump files.
#pragma once

#include "base/error.h"
#include "symbols/find/search.h"
#include "symbols/jit/jit_lines.h"
#include "symbols/jit/jit_timeline.h"

struct jit_code;

// Seeks and reads the process's perf map. Finding none is no failure: `report` then says why.
// `root` is as in a binary_request. `search` and `report` must outlive it.
struct jit_code *jit_code_create(int32_t pid, const char *root, const struct symbol_search *search,
                                 struct search_report *report, struct error *err);
void jit_code_destroy(struct jit_code *code);

// Whether a mapped path is a JIT's way of announcing its dump file.
bool is_jitdump_path(const char *path);

// Reads a dump that the process mapped; `inode` is 0 if not recorded. Its entries outrank the perf
// map's, and come alive as time advances.
bool jit_code_add_dump(struct jit_code *code, const char *path, uint64_t inode, struct error *err);

// Of its dumps. Advancing it changes the answers of jit_code_find.
struct jit_timeline *jit_code_timeline(struct jit_code *code);

// NULL if no code is known there. Symbols have absolute addresses and stay until destroy.
// `frozen`, unless NULL, is from jit_timeline_freeze, and stands for what the process has dumped.
const struct symbol *jit_code_find(const struct jit_code *code, const struct jit_timeline *frozen,
                                   uint64_t address);

// These take a symbol that was found in `code`, and an address inside it.

// Whether it comes from the perf map, which lists another function at this address too.
bool jit_code_is_uncertain(const struct jit_code *code, const struct symbol *symbol,
                           uint64_t address);
// NULL if it comes from the perf map. jit_function_read gives its code.
const struct jit_function *jit_code_function(const struct jit_code *code,
                                             const struct symbol *symbol);
// The file's name stays until destroy.
bool jit_code_line(struct jit_code *code, const struct symbol *symbol, uint64_t address,
                   struct jit_line *line, struct error *err);
