// The files that the user pointed at for one kernel, or that came with the recording. They need
// no evidence, but none is passed over in silence. Each may be a pipe, and is read once.
#pragma once

#include "base/containers/range_map.h"
#include "machine/kernel/kernel.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/kernel/module_list.h"
#include "symbols/kernel/vmlinux.h"

// All zeros is none. After kernel_files_check, only what can serve is left.
struct kernel_files {
    bool user_named_kallsyms; // then no other is used, even if this one names nothing
    struct kallsyms *kallsyms;
    uint64_t kallsyms_shift;
    struct build_id kallsyms_id; // of its kernel, where that is known
    struct elf_file *unchecked_vmlinux;
    struct vmlinux vmlinux;
    struct module_list modules;
    const char *kcore_path;
    struct range_map kcore;

    struct text rejections; // a sentence for each file of names that cannot serve
    struct arena paths;
    bool checked;
};

// Fails if a file that an option names cannot be opened. Deinit the files either way.
bool kernel_files_open(struct kernel_files *files, const struct kernel_setup *setup,
                       struct error *err);

// Holds the files against the recording, the first time that it is called, and warns of each that
// does not fit.
bool kernel_files_check(struct kernel_files *files, struct binary_cache *cache,
                        const struct recorded_kernel *recorded, struct diagnostics *diagnostics,
                        struct error *err);

void kernel_files_deinit(struct kernel_files *files);
