// What the parts of machine/kernel/kernel.h share.
//
// An address is sought in two layers. `programs` has the code that KSYMBOL records load and unload.
// It lies on top, so that whatever else covers a program's place is still there when the program
// has gone. `maps` has the rest: first the modules and trampolines, as records bring them; then,
// at the first look-up, the core kernel and kcore's segments, which only fill the gaps.
#pragma once

#include "machine/kernel/kernel_files.h"
#include "symbols/kernel/kernel_search.h"

// The owner of a range in either layer. A range's offset is in the terms of the DSO's symbols,
// except where said below, and in a module, where it counts from the module's start.
struct kernel_part {
    struct dso *dso;
    uint64_t start, end;     // a module's latest place
    struct range_map layout; // of a module that is named from its file
    bool layout_is_partial;
    struct kernel_part *older_module;
};

struct kernel {
    struct kernel_setup setup;
    struct arena arena;
    struct kernel_files files;
    bool kallsyms_fits_modules; // that of `files` has the core and each module in its place

    struct range_map programs; // a range with no owner is where one was unloaded
    struct range_map maps;
    struct kernel_part core;       // its DSO is made by the first look-up
    struct kernel_part kcore;      // the core's DSO too, but no names: its offsets are the kcore's
    struct kernel_part trampoline; // has no DSO: its ranges' offsets are addresses in the core
    struct kernel_part *newest_module;
    struct hash_table modules_by_name, programs_by_name;

    // From the kernel's MMAP record and build id. `recorded.text_size` may still be a false one.
    struct recorded_kernel recorded;
    uint64_t start, end;

    // The task's, while it is started.
    struct task task;
    struct kernel_search search;
    struct search_report search_report;
};

// kernel_core.c

// Forgets a prefetch whose premises have changed, or that is not needed.
void kernel_core_abandon_search(struct kernel *kernel);
bool kernel_core_check_files(struct kernel *kernel, struct error *err);
// Makes the core's DSO, reads its names, and completes `maps`.
bool kernel_core_load(struct kernel *kernel, struct error *err);

// kernel_modules.c

bool kernel_modules_add(struct kernel *kernel, const struct mapping *mapping, struct error *err);
// Adds the modules and programs that no record announced, and that the kernel's files list.
bool kernel_modules_add_listed(struct kernel *kernel, struct error *err);
// Reads the module's names on first use, and turns `*address` from a distance from its start into
// the terms of its symbols.
bool kernel_modules_translate(struct kernel *kernel, struct kernel_part *module, uint64_t *address,
                              struct error *err);
void kernel_modules_deinit(struct kernel *kernel);

// kernel_programs.c

// The program of this name and size, which is made if it is new. `source` is for its report.
struct kernel_part *kernel_programs_get(struct kernel *kernel, const char *name, uint64_t size,
                                        const char *source, struct error *err);
