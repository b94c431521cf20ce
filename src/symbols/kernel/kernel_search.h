// Seeks the recorded kernel's names on this machine, where the user pointed at none, and accepts a
// file only on evidence. A search touches nothing shared, so it can run as a task.
#pragma once

#include "symbols/find/search.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/kernel/vmlinux.h"

enum kallsyms_place {
    KALLSYMS_CACHED,  // perf's copy, from whichever boot first recorded with this kernel
    KALLSYMS_RUNNING, // /proc/kallsyms
    KALLSYMS_PLACE_COUNT,
};

// Fill the first three members, and leave the rest zero.
struct kernel_search {
    const struct symbol_search *options;
    struct recorded_kernel recorded;
    bool is_guest;
    atomic_bool stop; // any thread may set it; the results are void from then on

    struct vmlinux vmlinux;
    struct kallsyms *kallsyms[KALLSYMS_PLACE_COUNT];
    bool sought[KALLSYMS_PLACE_COUNT];
    bool addresses_hidden; // the kernel is the running one, but kptr_restrict is in the way
    bool out_of_memory;    // the results are void
};

// Fills `vmlinux`, if one with the recorded build id is found.
void kernel_search_vmlinux(struct kernel_search *search, struct search_report *report);

// The same from a debuginfod server, if the options allow it.
void kernel_search_download(struct kernel_search *search, struct search_report *report);

// NULL if that place has no kallsyms of the recorded kernel. Each place is tried once.
const struct kallsyms *kernel_search_kallsyms(struct kernel_search *search,
                                              enum kallsyms_place place,
                                              struct search_report *report);

void kernel_search_deinit(struct kernel_search *search);
