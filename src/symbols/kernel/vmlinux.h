// The kernel's own ELF file as a source of names.
#pragma once

#include "symbols/binary_cache.h"
#include "symbols/kernel/kernel_identity.h"

// All zeros is none.
struct vmlinux {
    struct binary binary; // `code` is the file
    struct kernel_landmarks landmarks;
    uint64_t shift; // what KASLR adds to the file's addresses
};

// Takes over `file`. If it cannot name the recorded kernel, `defect` says why, in words that
// follow its path, and `vmlinux` stays empty. False when memory runs out.
bool vmlinux_read(struct vmlinux *vmlinux, struct elf_file *file, struct binary_cache *cache,
                  const struct recorded_kernel *recorded, const char **defect);
void vmlinux_deinit(struct vmlinux *vmlinux);
