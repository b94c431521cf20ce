// The one parser of /proc/kallsyms and its copies, for the host and for guests. It also reads a
// System.map. A line is "ADDRESS TYPE NAME", followed by "[module]" outside the core kernel.
#pragma once

#include "base/containers/hash_table.h"
#include "base/file.h"
#include "symbols/kernel/kernel_identity.h"
#include "symbols/symbol_table.h"
#include "symbols/unread_lines.h"

#define KALLSYMS_LINE_FORM "ADDRESS TYPE NAME [MODULE]"
#define ENTRY_TRAMPOLINE_NAME "__entry_SYSCALL_64_trampoline"

// The lines with one tag: a module's, or generated code's, such as [bpf].
struct kallsyms_module {
    const char *name;               // with its brackets
    VECTOR(struct symbol) symbols;  // as listed
    uint64_t first_code, last_code; // where its lowest and its highest function start; 0 if none
};

// All addresses are as listed. Names lie in `text`.
struct kallsyms {
    char *path;
    struct text text;
    struct symbol_table core; // sealed
    struct kernel_landmarks landmarks;
    VECTOR(struct kallsyms_module) modules;
    struct hash_table modules_by_name;
    size_t hidden_count; // lines whose address is zero
    struct unread_lines unread;
};

// These return 0, ENOMEM, or what file_load_unless gives. kallsyms_parse takes over `text`.
int kallsyms_load(const char *path, enum path_origin origin, const atomic_bool *stop,
                  struct kallsyms **kallsyms);
int kallsyms_parse(const char *path, struct text text, struct kallsyms **kallsyms);
void kallsyms_destroy(struct kallsyms *kallsyms);

// Why the file cannot name the recorded kernel, in words that follow its path; NULL if it can.
// Then `shift` is what KASLR adds to the core's addresses.
const char *kallsyms_defect(const struct kallsyms *kallsyms, const struct recorded_kernel *recorded,
                            uint64_t *shift);

// NULL if no line has this tag.
struct kallsyms_module *kallsyms_find_module(const struct kallsyms *kallsyms, const char *name);

// Whether the tag stands for separate pieces of generated code, and not for a module.
bool kallsyms_module_is_generated(const struct kallsyms_module *module);

// Whether the module was listed while it was loaded at `start`.
bool kallsyms_module_is_at(const struct kallsyms_module *module, uint64_t start);

// Fills an empty table with the module's symbols from `start` up, relative to `start`, and seals
// it. False when memory runs out.
bool kallsyms_module_table(const struct kallsyms_module *module, uint64_t start,
                           struct symbol_table *table);

// How far a symbol reaches when nothing follows it: its start rounded up to a page, and one page
// more, so that code which starts on a page boundary has a size too. It never wraps.
uint64_t kallsyms_furthest_end(uint64_t start);
